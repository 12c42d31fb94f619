/** @import { Challenge, Service } from "./api.js" */
/** @import { Puzzle } from "./puzzle/kinds.js" */
import { createFailure, sleep } from "./api.js";
import { prove } from "./work.js";

/** Work that takes longer than this has its pace judged. */
const LONG_WORK_S = 3;

/** One challenge or offer, with the visitor's entries and the work so far, so that the visitor can leave it and resume. */
export class Attempt {
  /** @type {Puzzle | undefined} */
  puzzle;
  /** @type {number[]} */
  proof = [];
  #workProgress;

  /**
   * @param {Challenge} challenge
   * @param {boolean} [tookReceipt] Whether it is a silent challenge that took a receipt.
   */
  constructor(challenge, tookReceipt, receivedAt = Date.now()) {
    this.challenge = challenge;
    this.tookReceipt = tookReceipt;
    this.receivedAt = receivedAt;
    this.#workProgress = challenge.work ? 0 : 1;
  }

  /** In seconds. */
  get age() {
    return (Date.now() - this.receivedAt) / 1000;
  }

  get secondsLeft() {
    return this.challenge.expires_in - this.age;
  }

  /** Whether enough time is left for the work and the wait. */
  get isWorthResuming() {
    return this.secondsLeft > this.challenge.expires_in / 3;
  }

  /** From 0 to 1: the work or the server's minimum wait, whichever is further behind. */
  get progress() {
    const { wait } = this.challenge;
    return Math.min(this.#workProgress, wait ? this.age / wait : 1);
  }

  /**
   * Does the rest of the work, and waits as long as the server asks.
   * @param {Service} service
   * @param {AbortSignal} signal
   */
  async work(service, signal) {
    const { work, wait } = this.challenge;
    const waited = wait && sleep((wait - this.age) * 1000 + 200);
    /** @type {ReturnType<typeof import("./lazy/pace.js").judgePace> | undefined} */
    let isHopeless;
    /** @type {Promise<unknown> | undefined} */
    let loading;
    if (work) {
      await prove(work, service, signal, (progress) => {
        this.#workProgress = progress;
        if (this.age > LONG_WORK_S) loading ??= service.load("pace.js").then((pace) => (isHopeless = pace.judgePace(work)), () => {});
        if (isHopeless?.(progress, this.secondsLeft)) throw createFailure("too-slow", "This device would not finish the proof of work in time.");
      }, this.proof);
    }
    this.#workProgress = 1;
    await waited;
    signal.throwIfAborted();
  }
}

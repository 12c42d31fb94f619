/** @import { Challenge, Service } from "./api.js" */
/** @import { Puzzle } from "./puzzle/kinds.js" */
import { createFailure } from "./api.js";
import { prove } from "./work.js";

/** The device's speed is judged between these times of work: after a fair sample, and while it is still news. */
const JUDGE_FROM_MS = 4000;
const JUDGE_UNTIL_MS = 20_000;
/** A longer gap between two hashes means that the tab was frozen, not that the device is slow. */
const MAX_GAP_MS = 1000;
/** Work is given up if it would take this many times the time that is left. */
const HOPELESS = 1.5;

/** One challenge, with the visitor's entries and the work so far. It can be left and resumed. */
export class Attempt {
  #receivedAt = Date.now();
  /** @type {number[]} */
  #proof = [];
  #workProgress;

  /**
   * @param {Challenge} challenge
   * @param {Puzzle} [puzzle]
   */
  constructor(challenge, puzzle) {
    this.challenge = challenge;
    this.puzzle = puzzle;
    this.#workProgress = challenge.work ? 0 : 1;
  }

  get #age() {
    return (Date.now() - this.#receivedAt) / 1000;
  }

  get secondsLeft() {
    return this.challenge.expires_in - this.#age;
  }

  /** From 0 to 1: the work or the server's minimum wait, whichever is further behind. */
  get progress() {
    const { wait } = this.challenge;
    return Math.min(this.#workProgress, wait ? this.#age / wait : 1);
  }

  /**
   * Does the rest of the work, waits as long as the server asks, and returns the proof.
   * @param {Service} service
   * @param {AbortSignal} signal
   */
  async work(service, signal) {
    const { work, wait } = this.challenge;
    const waited = wait && new Promise((resolve) => setTimeout(resolve, (wait - this.#age) * 1000 + 200));
    let workedMs = 0;
    let tries = 0;
    let lastTry = 0;
    if (work) {
      await prove(work, service, signal, (progress) => {
        const now = performance.now();
        if (tries++) workedMs += Math.min(now - lastTry, MAX_GAP_MS);
        lastTry = now;
        this.#workProgress = progress;
        const secondsNeeded = (((1 - progress) * work.parts * work.difficulty) / tries) * (workedMs / 1000);
        if (workedMs > JUDGE_FROM_MS && workedMs < JUDGE_UNTIL_MS && secondsNeeded > HOPELESS * this.secondsLeft) {
          throw createFailure("too-slow", "The proof of work would outlast the challenge.");
        }
      }, this.#proof);
    }
    this.#workProgress = 1;
    await waited;
    return work ? this.#proof : undefined;
  }
}

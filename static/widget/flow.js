/** @import { Challenge, Failure, Service } from "./api.js" */
/** @import { StringKey } from "./language.js" */
/** @import { Puzzle, PuzzleHost } from "./puzzle/registry.js" */
import { KINDS } from "./puzzle/registry.js";
import { prove } from "./work.js";

/** @typedef {"idle" | "loading" | "solving" | "working" | "checking" | "verified" | "expired" | "error"} State */

/** @type {Record<string, StringKey | undefined>} */
const ERROR_MESSAGES = {
  offline: "offline",
  unavailable: "unavailable",
  "rate-limited": "limited",
  "unknown-sitekey": "badKey",
  "origin-not-allowed": "badOrigin",
};

/** The state machine that fetches a challenge, answers it and holds the id. It does not know the card or the form. */
export class Flow {
  /** @type {State} */
  state = "idle";
  /** @type {StringKey | undefined} The message to show. */
  notice;
  /** @type {Challenge | undefined} The latest one. */
  challenge;
  /** @type {Puzzle | undefined} */
  puzzle;
  /** @type {Failure | undefined} */
  failure;
  id = "";
  method = "puzzle";
  /** Wrong answers since the last pass or reset. */
  misses = 0;
  /** When the puzzle or the id expires, or when a rate limit ends. */
  deadline = 0;

  #service;
  #puzzleHost;
  #onChange;
  #attempt = new AbortController();
  /** @type {Promise<number[] | undefined | void> | undefined} */
  #proof;
  #workProgress = 0;
  #receivedAt = 0;
  #retry = () => {};
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {Service} service
   * @param {PuzzleHost} puzzleHost
   * @param {() => void} onChange Called after every change. It may call the flow's methods.
   */
  constructor(service, puzzleHost, onChange) {
    this.#service = service;
    this.#puzzleHost = puzzleHost;
    this.#onChange = onChange;
  }

  get busy() {
    return ["loading", "working", "checking"].includes(this.state);
  }

  get secondsLeft() {
    return Math.max(0, Math.ceil((this.deadline - Date.now()) / 1000));
  }

  /** From 0 to 1: the work or the server's minimum wait, whichever is further behind. */
  get progress() {
    const wait = this.challenge?.wait;
    return Math.min(this.#workProgress, wait ? (Date.now() - this.#receivedAt) / (wait * 1000) : 1);
  }

  reset() {
    this.#cancel();
    this.challenge = undefined;
    this.misses = 0;
    this.#setState("idle");
  }

  /**
   * @param {string} method
   * @param {StringKey} [notice]
   */
  start(method = "puzzle", notice) {
    this.#cancel();
    this.method = method;
    const restart = () => this.start(method);
    this.#run(restart, async (signal) => {
      this.#setState("loading", notice);
      const challenge = await this.#service.challenge(method, signal);
      const puzzle = await KINDS[challenge.kind]?.(challenge, this.#puzzleHost);
      signal.throwIfAborted();
      this.challenge = challenge;
      this.puzzle = puzzle;
      this.#receivedAt = Date.now();
      this.#proof = this.#work(challenge, signal).catch((error) => {
        if (signal.aborted) return;
        this.#cancel();
        this.#fail(error, restart);
      });
      if (puzzle) this.#setState("solving", notice, challenge.expires_in);
      else this.answer();
    });
  }

  /** @param {unknown} [solution] */
  answer(solution) {
    const { token, kind } = /** @type {Challenge} */ (this.challenge);
    // After a lost connection the retry sends the same answer, so the visitor needs no second puzzle.
    this.#run(() => this.answer(solution), async (signal) => {
      if (this.progress < 1) this.#setState("working", "working");
      const work = (await this.#proof) ?? undefined;
      signal.throwIfAborted();
      this.#setState("checking");
      const sentAt = Date.now();
      try {
        const reply = await this.#service.answer({ token, solution, work }, signal);
        this.id = reply.verification_id;
        this.misses = 0;
        // Expire a little early, so that the id is still valid when the site's back end redeems it.
        this.#setState("verified", undefined, reply.expires_in * 0.99 - (Date.now() - sentAt) / 1000);
      } catch (error) {
        const { code } = /** @type {Failure} */ (error);
        if (signal.aborted || (code !== "expired" && code !== "wrong-answer")) throw error;
        if (code === "expired") this.#expire(solution ? "timedOut" : "expired");
        else if (!solution) this.#fail(/** @type {Failure} */ (error), () => this.start(kind === "work" ? kind : "puzzle"));
        else this.start("puzzle", ++this.misses > 1 && this.challenge?.no_puzzle ? "wrongAgain" : "wrong");
      }
    });
  }

  retry() {
    this.#retry();
  }

  /** Compares with the clock, because timers stop in a frozen tab and on a sleeping device. */
  checkExpiry() {
    if (Date.now() < this.deadline) return;
    if (this.state === "solving") this.#expire("timedOut");
    else if (this.state === "verified") this.#expire("expired");
  }

  /**
   * @param {Challenge} challenge
   * @param {AbortSignal} signal
   */
  async #work({ work, wait }, signal) {
    this.#workProgress = work ? 0 : 1;
    const waited = wait && new Promise((resolve) => setTimeout(resolve, wait * 1000 + 200));
    const proof = work ? await prove(work, this.#service, signal, (progress) => (this.#workProgress = progress)) : undefined;
    signal.throwIfAborted();
    this.#workProgress = 1;
    await waited;
    return proof;
  }

  /**
   * Runs a step. If it fails before it is cancelled, shows the error and offers `retry`.
   * @param {() => void} retry
   * @param {(signal: AbortSignal) => Promise<void>} step
   */
  #run(retry, step) {
    const { signal } = this.#attempt;
    step(signal).catch((error) => signal.aborted || this.#fail(error, retry));
  }

  #cancel() {
    this.#attempt.abort();
    this.#attempt = new AbortController();
    this.id = "";
  }

  /** @param {StringKey} notice */
  #expire(notice) {
    this.#cancel();
    this.#setState("expired", notice);
  }

  /**
   * @param {Failure} error
   * @param {() => void} retry
   */
  #fail({ code, message, retryAfter }, retry) {
    // The browser's own errors have a numeric code, or none.
    if (typeof code !== "string") code = "unavailable";
    if (!["offline", "rate-limited", "wrong-answer"].includes(code)) console.error(`<sudoku-captcha> ${code}: ${message}`);
    this.failure = Object.assign(new Error(message), { code, retryAfter });
    this.#retry = retry;
    this.#setState("error", ERROR_MESSAGES[code] ?? "failed", code === "rate-limited" ? retryAfter : 0);
  }

  /**
   * @param {State} state
   * @param {StringKey} [notice]
   * @param {number} [seconds] Time until the deadline.
   */
  #setState(state, notice, seconds = 0) {
    this.state = state;
    this.notice = notice;
    this.deadline = Date.now() + seconds * 1000;
    // A puzzle stays visible while it is checked or replaced, so that the page does not jump.
    if (state !== "solving" && (!this.busy || this.method === "work")) this.puzzle = undefined;
    this.#tick();
  }

  #tick() {
    clearTimeout(this.#timer);
    if (this.secondsLeft || this.state === "working" || this.id || this.state === "solving") {
      this.#timer = setTimeout(() => {
        this.checkExpiry();
        this.#tick();
      }, this.state === "working" ? 200 : 1000);
    }
    this.#onChange();
  }
}

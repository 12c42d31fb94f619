/** @import { Challenge, Failure, Service } from "./api.js" */
/** @import { Player, Puzzle } from "./kinds/index.js" */
/** @import { Phrase } from "./language.js" */
import { KINDS } from "./kinds/index.js";
import { prove } from "./work.js";

/** @typedef {"idle" | "loading" | "solving" | "working" | "checking" | "verified" | "expired" | "error"} State */

/** @type {Record<string, Phrase | undefined>} */
const EXPLANATIONS = {
  offline: "offline",
  unavailable: "unavailable",
  "rate-limited": "limited",
  "unknown-sitekey": "badKey",
  "origin-not-allowed": "badOrigin",
};

/** The way from a start to a verification id. It knows nothing of the card or the form. */
export class Flow {
  /** @type {State} */
  state = "idle";
  /** @type {Phrase | undefined} What to tell the visitor. */
  notice;
  /** @type {Challenge | undefined} The latest one. */
  challenge;
  /** @type {Puzzle | undefined} */
  puzzle;
  /** @type {Failure | undefined} */
  failure;
  id = "";
  method = "puzzle";
  misses = 0;
  /** When the puzzle or the id expires, or when a rate limit ends. */
  deadline = 0;

  #service;
  #player;
  #onChange;
  #attempt = new AbortController();
  /** @type {Promise<number[] | undefined | void> | undefined} */
  #proof;
  #workShare = 0;
  #receivedAt = 0;
  #retry = () => {};
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {Service} service
   * @param {Player} player
   * @param {() => void} onChange May call back into the flow.
   */
  constructor(service, player, onChange) {
    this.#service = service;
    this.#player = player;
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
    return Math.min(this.#workShare, wait ? (Date.now() - this.#receivedAt) / (wait * 1000) : 1);
  }

  reset() {
    this.#abandon();
    this.challenge = undefined;
    this.misses = 0;
    this.#enter("idle");
  }

  /**
   * @param {string} method
   * @param {Phrase} [notice]
   */
  start(method = "puzzle", notice) {
    this.#abandon();
    this.method = method;
    const again = () => this.start(method);
    this.#run(again, async (signal) => {
      this.#enter("loading", notice);
      const challenge = await this.#service.challenge(method, signal);
      const puzzle = await KINDS[challenge.kind]?.(challenge, this.#player);
      signal.throwIfAborted();
      this.challenge = challenge;
      this.puzzle = puzzle;
      this.#receivedAt = Date.now();
      this.#proof = this.#work(challenge, signal).catch((error) => {
        if (signal.aborted) return;
        this.#abandon();
        this.#fail(error, again);
      });
      if (puzzle) this.#enter("solving", notice, challenge.expires_in);
      else this.answer();
    });
  }

  /** @param {unknown} [solution] */
  answer(solution) {
    const { token, kind } = /** @type {Challenge} */ (this.challenge);
    // A lost connection costs no second puzzle: the retry sends the same answer.
    this.#run(() => this.answer(solution), async (signal) => {
      if (this.progress < 1) this.#enter("working", "working");
      const work = (await this.#proof) ?? undefined;
      signal.throwIfAborted();
      this.#enter("checking");
      const sentAt = Date.now();
      try {
        const reply = await this.#service.answer({ token, solution, work }, signal);
        this.id = reply.verification_id;
        this.misses = 0;
        // A little early, so that the id is still good when the site's back end redeems it.
        this.#enter("verified", undefined, reply.expires_in * 0.99 - (Date.now() - sentAt) / 1000);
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

  /** Goes by the clock, since timers stand still in a frozen tab and on a sleeping device. */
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
    this.#workShare = work ? 0 : 1;
    const waited = wait && new Promise((resolve) => setTimeout(resolve, wait * 1000 + 200));
    const proof = work ? await prove(work, this.#service, signal, (share) => (this.#workShare = share)) : undefined;
    signal.throwIfAborted();
    this.#workShare = 1;
    await waited;
    return proof;
  }

  /**
   * @param {() => void} retry
   * @param {(signal: AbortSignal) => Promise<void>} step
   */
  #run(retry, step) {
    const { signal } = this.#attempt;
    step(signal).catch((error) => signal.aborted || this.#fail(error, retry));
  }

  #abandon() {
    this.#attempt.abort();
    this.#attempt = new AbortController();
    this.id = "";
  }

  /** @param {Phrase} notice */
  #expire(notice) {
    this.#abandon();
    this.#enter("expired", notice);
  }

  /**
   * @param {Failure} error
   * @param {() => void} retry
   */
  #fail({ code, message, retryAfter }, retry) {
    // The browser's own errors have a number for a code, or none.
    if (typeof code !== "string") code = "unavailable";
    if (!["offline", "rate-limited", "wrong-answer"].includes(code)) console.error(`<sudoku-captcha> ${code}: ${message}`);
    this.failure = Object.assign(new Error(message), { code, retryAfter });
    this.#retry = retry;
    this.#enter("error", EXPLANATIONS[code] ?? "failed", code === "rate-limited" ? retryAfter : 0);
  }

  /**
   * @param {State} state
   * @param {Phrase} [notice]
   */
  #enter(state, notice, seconds = 0) {
    this.state = state;
    this.notice = notice;
    this.deadline = Date.now() + seconds * 1000;
    // A puzzle stays up while it is checked or replaced, so that the page does not jump.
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

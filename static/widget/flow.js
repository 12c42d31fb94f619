/** @import { Failure, Service } from "./api.js" */
/** @import { StringKey } from "./language.js" */
/** @import { Puzzle, PuzzleHost } from "./puzzle/kinds.js" */
import { createFailure } from "./api.js";
import { KINDS } from "./puzzle/kinds.js";
import { Attempt } from "./attempt.js";

/** @typedef {"idle" | "loading" | "solving" | "working" | "checking" | "verified" | "expired" | "error"} State */

/** @type {Record<string, StringKey | undefined>} */
const ERROR_MESSAGES = {
  offline: "offline",
  unavailable: "unavailable",
  blocked: "blocked",
  "rate-limited": "limited",
  "unknown-sitekey": "badKey",
  "origin-not-allowed": "badOrigin",
  "too-slow": "tooSlow",
};
/** @type {Record<string, StringKey | undefined>} */
const NO_PUZZLE_MESSAGES = { "rate-limited": "noPuzzleLimited", "too-slow": "noPuzzleSlow" };

/** The state machine that fetches a challenge, answers it and holds the id, with no knowledge of the card or the form. */
export class Flow {
  /** @type {State} */
  state = "idle";
  /** @type {StringKey | undefined} The message to show. */
  notice;
  /** @type {string | undefined} The service's reference for the refusal behind that message. */
  ref;
  /** @type {Attempt | undefined} The latest one. */
  attempt;
  /** @type {Puzzle | undefined} The one on screen. */
  puzzle;
  /** @type {Failure | undefined} */
  failure;
  id = "";
  method = "puzzle";
  /** Wrong answers since the last pass or reset. */
  misses = 0;
  /** Whether the puzzle that is loading, or has failed to load, follows a wrong answer. */
  followsMiss = false;
  /** When the challenge or the id expires, or when a rate limit ends. */
  deadline = 0;
  /** @type {Promise<void> | undefined} The request for a silent challenge, while it is under way. */
  probing;

  #service;
  #puzzleHost;
  #onChange;
  #abort = new AbortController();
  /** @type {Record<string, Attempt | undefined>} For each method, the attempt that `start` would resume. */
  #unanswered = {};
  /** @type {Promise<number[] | undefined | void> | undefined} */
  #proof;
  #retry = () => {};
  /** @type {string | undefined} The receipt, or "", with which the service was last asked for a silent challenge. */
  #probedWith;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #watchTimer;

  /**
   * @param {Service} service
   * @param {PuzzleHost} puzzleHost
   * @param {() => void} onChange Called after every change, and may call the flow's methods.
   */
  constructor(service, puzzleHost, onChange) {
    this.#service = service;
    this.#puzzleHost = puzzleHost;
    this.#onChange = onChange;
  }

  get busy() {
    return ["loading", "working", "checking"].includes(this.state);
  }

  /** Whether the latest challenge asks nothing of the visitor. */
  get silent() {
    return this.method !== "work" && this.attempt?.challenge.kind === "work";
  }

  get secondsLeft() {
    return Math.max(0, Math.ceil((this.deadline - Date.now()) / 1000));
  }

  /** Keeps an unanswered no-puzzle or silent challenge, because a visitor is given only a few of those. */
  reset() {
    this.#cancel();
    if (this.silent) this.#probedWith = undefined;
    else this.#unanswered.puzzle = undefined;
    this.attempt = undefined;
    this.misses = 0;
    this.#setState("idle");
  }

  /** Drops every challenge, for when those so far no longer fit the page. */
  forgetChallenges() {
    this.#unanswered = {};
    this.#probedWith = undefined;
  }

  /**
   * Passes without the visitor, if the service allows it. If it does not, the state stays as it is, and
   * the service is not asked again until there has been a pass or a new receipt.
   * @param {boolean} evenWithoutReceipt
   */
  probe(evenWithoutReceipt) {
    const receipt = this.#service.receipt ?? "";
    const atRest = () => this.state === "idle" || (this.state === "expired" && this.notice !== "timedOut");
    const resume = () => this.#unanswered.puzzle && atRest() && this.start();
    resume();
    if (!atRest() || this.probing || receipt === this.#probedWith || !(receipt || evenWithoutReceipt)) return;
    this.#probedWith = receipt;
    // A reset must not waste the receipt, so the request is never aborted. The reply goes where `start` finds it.
    const unanswered = this.#unanswered;
    this.probing = this.#service.challenge("silent", new AbortController().signal).catch(() => {}).then((challenge) => {
      this.probing = undefined;
      if (challenge) unanswered.puzzle = new Attempt(challenge);
      resume();
    });
  }

  /**
   * Resumes the unanswered challenge of a method, or fetches a new one.
   * @param {string} method
   * @param {StringKey} [notice] The message about the wrong answer that led here.
   * @param {string} [ref] That answer's reference.
   */
  start(method = "puzzle", notice, ref) {
    this.#cancel();
    this.method = method;
    this.followsMiss = !!notice;
    const restart = () => this.start(method, notice, ref);
    this.#run(restart, async (signal) => {
      if (this.probing) {
        this.#setState("loading");
        await this.probing;
        signal.throwIfAborted();
      }
      let attempt = this.#unanswered[method];
      // A wait is resumed only if a third of its time is left. A puzzle always is, for its entries.
      if (!attempt || (!attempt.puzzle && attempt.secondsLeft < attempt.challenge.expires_in / 3)) {
        this.#setState("loading", notice);
        const challenge = await this.#service.challenge(method, signal);
        attempt = new Attempt(challenge, await KINDS[challenge.kind]?.(challenge, this.#puzzleHost));
        signal.throwIfAborted();
      }
      this.attempt = this.#unanswered[method] = attempt;
      this.puzzle = attempt.puzzle;
      this.followsMiss = false;
      if (attempt.secondsLeft <= 0) return this.#expire("timedOut");
      this.#proof = attempt.work(this.#service, signal).catch((error) => {
        if (signal.aborted) return;
        this.#cancel();
        this.#fail(error, () => this.start(method));
      });
      if (this.puzzle) this.#setState("solving", notice, attempt.secondsLeft, ref);
      else this.answer();
    });
  }

  newPuzzle() {
    this.#unanswered.puzzle = undefined;
    this.start();
  }

  /** @param {unknown} [solution] */
  answer(solution) {
    const attempt = /** @type {Attempt} */ (this.attempt);
    const { token, no_puzzle } = attempt.challenge;
    // After a lost connection the retry sends the same answer, so the visitor needs no second puzzle.
    this.#run(() => this.answer(solution), async (signal) => {
      if (attempt.progress < 1) this.#setState("working", this.silent ? undefined : "working", attempt.secondsLeft);
      else this.#setState("checking");
      const work = (await this.#proof) ?? undefined;
      signal.throwIfAborted();
      this.#unanswered[this.method] = undefined;
      this.#setState("checking");
      const sentAt = Date.now();
      try {
        const reply = await this.#service.answer({ token, solution, work }, signal);
        this.id = reply.verification_id;
        this.misses = 0;
        this.#unanswered.puzzle = this.#probedWith = undefined;
        // Expire a little early, so that the id is still valid when the site's back end redeems it.
        this.#setState("verified", undefined, reply.expires_in * 0.99 - (Date.now() - sentAt) / 1000);
      } catch (error) {
        const { code, ref } = /** @type {Failure} */ (error);
        if (signal.aborted || (code !== "expired" && code !== "wrong-answer")) throw error;
        if (code === "expired") this.#expire("timedOut", ref);
        else if (!solution) this.#fail(/** @type {Failure} */ (error), () => this.start(this.method));
        else if (this.misses++) this.start("puzzle", no_puzzle ? "wrongAgain" : "wrong", ref);
        else this.start("puzzle", "wrong");
      }
    });
  }

  retry() {
    this.#retry();
  }

  /** Asks whether the id is still good, and resets if it is not. Without an answer, the id is kept. */
  async confirmId() {
    const reply = this.id && (await this.#service.status(this.id, this.#abort.signal).catch(() => {}));
    if (reply && !reply.live) this.reset();
  }

  /** Confirms the id at ever longer intervals, for when a back end may be about to redeem it. */
  watchId(delayMs = 300) {
    clearTimeout(this.#watchTimer);
    if (!this.id) return;
    this.#watchTimer = setTimeout(() => {
      this.confirmId();
      this.watchId(delayMs * 1.5);
    }, delayMs);
  }

  /** Compares with the clock, because timers stop in a frozen tab and on a sleeping device. */
  checkExpiry() {
    if (Date.now() < this.deadline) return;
    if (this.state === "solving" || this.state === "working") this.#expire("timedOut");
    else if (this.state === "verified") this.#expire(this.silent ? undefined : "expired");
  }

  /**
   * Runs a step. If it fails before it is cancelled, shows the error and offers `retry`.
   * @param {() => void} retry
   * @param {(signal: AbortSignal) => Promise<void>} step
   */
  #run(retry, step) {
    const { signal } = this.#abort;
    step(signal).catch((error) => signal.aborted || this.#fail(error, retry));
  }

  #cancel() {
    clearTimeout(this.#watchTimer);
    this.#abort.abort();
    this.#abort = new AbortController();
    this.id = "";
  }

  /**
   * @param {StringKey} [notice]
   * @param {string} [ref]
   */
  #expire(notice, ref) {
    this.#cancel();
    this.#unanswered.puzzle = undefined;
    this.#setState("expired", notice, 0, ref);
  }

  /**
   * @param {Failure} error
   * @param {() => void} retry
   */
  #fail({ code, message, retryAfter, ref }, retry) {
    // The browser's own errors have a numeric code, or none.
    if (typeof code !== "string") code = "unavailable";
    if (!["offline", "rate-limited", "wrong-answer", "too-slow"].includes(code)) console.error(`<sudoku-captcha> ${code}: ${message}`);
    this.failure = createFailure(code, message, { retryAfter, ref });
    this.#retry = retry;
    const ofRoute = this.method === "work" && NO_PUZZLE_MESSAGES[code];
    this.#setState("error", ofRoute || (ERROR_MESSAGES[code] ?? "failed"), code === "rate-limited" ? retryAfter : 0, ref);
  }

  /**
   * @param {State} state
   * @param {StringKey} [notice]
   * @param {number} [seconds] Time until the deadline.
   * @param {string} [ref]
   */
  #setState(state, notice, seconds = 0, ref) {
    this.state = state;
    this.notice = notice;
    this.ref = ref;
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

/** @import { AdaptedElement, ProbeCause } from "../widget/adapter.js" */
/** @import { WidgetConfig } from "./options.js" */

/** How long a page may take to go away once it is done with an id. A receipt is kept for the next page meanwhile. */
const LEAVING_MS = 3000;
/** A page that the visitor has not touched for this long gets no more ids. */
const IN_USE_MS = 600_000;
/** How long the page gets to show a hidden container after a click or a change. */
const SETTLING_MS = 200;

/** A key that is set in `sessionStorage` once a callback has sent a form. The next page would otherwise send its empty form on load. */
const CALLBACK_SENDS = "sudoku-captcha-callback-sends";

/**
 * Decides when a widget tries for a silent pass that nobody has asked for. Such a pass calls the page's callback,
 * so a checkbox whose callback sends the form must wait for the visitor's press.
 */
export class SelfStart {
  #element;
  #host;
  /** Whether a try has been requested and not yet made. The element makes none of its own meanwhile. */
  #isDue = false;
  #notBefore = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #lastActive = Date.now();
  #needsPress = false;
  /** Whether a submit has been waiting for the coming pass. */
  #isAwaited = false;
  /** @type {{isSelfStarted: boolean} | undefined} A pass that only the page's callback can have acted on so far. */
  #untouchedPass;

  /**
   * @param {AdaptedElement} element
   * @param {{config: () => WidgetConfig, isSeen: () => boolean, onDeclined: () => void}} host
   * @param {AbortSignal} signal
   */
  constructor(element, host, signal) {
    this.#element = element;
    this.#host = host;
    const options = { capture: true, signal };
    for (const type of ["pointerdown", "click", "keydown", "input"]) addEventListener(type, (event) => event.isTrusted && this.#onAction(), options);
    addEventListener("pointermove", () => this.#onPresence(), options);
    addEventListener("focus", () => this.#onPresence(), { signal });
  }

  /** @param {ProbeCause} cause why the element wants to make a try of its own */
  allows(cause) {
    if (cause !== "submit") return !this.#isDue && !this.#waitsForPress && this.#isWanted;
    this.#isAwaited = true;
    return true;
  }

  /** Asks for a try, as soon as the widget is in a state and a place for one. */
  request() {
    this.#isDue = true;
    this.#schedule(0);
  }

  /** The page has changed, so a requested try may now be possible. */
  review() {
    if (this.#isDue && !this.#timer) this.#schedule(SETTLING_MS);
  }

  /** @param {boolean} isSelfStarted */
  onUnaskedPass(isSelfStarted) {
    if (this.#host.config().hasCallback && !this.#isAwaited) this.#untouchedPass = { isSelfStarted };
  }

  /** @param {string} id what the form is being sent with */
  onSent(id) {
    if (!id) this.#isAwaited = true;
    if (!id || !this.#untouchedPass) return;
    this.#needsPress = true;
    if (!this.#host.config().startsItself && this.#element.hasReceipt) withStorage((storage) => storage.setItem(CALLBACK_SENDS, "1"));
  }

  /** @param {"expired" | "dropped"} reason "dropped" if it was spent or reset */
  onIdLost(reason) {
    const { startsItself, renews } = this.#host.config();
    const wasUsedByCallback = this.#untouchedPass?.isSelfStarted;
    this.#untouchedPass = undefined;
    this.#isAwaited = false;
    if (reason === "expired") {
      // A widget that does not start itself renews its id at the next touch of the form.
      if (!startsItself) return;
      this.#needsPress = !renews;
    } else {
      if (wasUsedByCallback) this.#needsPress = true;
      this.#notBefore = Date.now() + LEAVING_MS;
    }
    this.request();
  }

  onReset() {
    // Turnstile starts again after every reset, so its pages are written for that.
    if (this.#host.config().startsItself) this.#needsPress = false;
    if (!this.#element.hasReceipt) this.#notBefore = 0;
    this.request();
  }

  get #hasReason() {
    return this.#element.hasAttribute("auto") || this.#element.hasReceipt;
  }

  get #waitsForPress() {
    const { startsItself, hasCallback } = this.#host.config();
    return this.#needsPress || (!startsItself && hasCallback && !!withStorage((storage) => storage.getItem(CALLBACK_SENDS)));
  }

  get #isWanted() {
    const { startsItself, invisible } = this.#host.config();
    return startsItself ? Date.now() - this.#lastActive < IN_USE_MS : invisible || this.#host.isSeen();
  }

  get #isResting() {
    return this.#element.isConnected && ["idle", "expired"].includes(this.#element.state);
  }

  #onAction() {
    this.#untouchedPass = undefined;
    this.#notBefore = 0;
    this.#lastActive = Date.now();
    if (this.#isDue) this.#try();
    // This very action may be about to show the container.
    this.review();
  }

  #onPresence() {
    this.#lastActive = Date.now();
    this.review();
  }

  /** @param {number} delay */
  #schedule(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#try(), Math.max(delay, this.#notBefore - Date.now()));
  }

  async #try() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const mayTry = this.#hasReason && !this.#waitsForPress;
    if (!this.#isResting || (mayTry && !this.#isWanted)) return;
    this.#isDue = false;
    // Plain `auto` waits for a touch of the form.
    if (mayTry && (this.#element.getAttribute("auto") === "load" || this.#element.hasReceipt)) await this.#element.trySilently();
    if (!this.#isDue && this.#isResting) this.#host.onDeclined();
  }
}

/**
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    // With blocked storage there are no receipts either.
  }
}

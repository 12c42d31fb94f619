import { isInView } from "./visibility.js";

/** @import { AdaptedElement } from "../widget/adapter.js" */
/** @import { FormGuard } from "./form-guard.js" */

/** A page that the visitor has not touched for this long gets no more ids. */
const IN_USE_MS = 600_000;
/** Each pass makes the visitor look busier to the service. So one widget of a page passes unasked, or this many if the page waits for them. */
const MAX_STARTERS = 3;

/** @type {Element[]} The elements that have tried unasked. */
let starters = [];

/** Has a Turnstile widget try for a silent pass once it is in view. Such a try spends no receipt. */
export class SelfStart {
  #element;
  #guard;
  #isDue = false;
  #lastActive = Date.now();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retryTimer;

  /**
   * @param {AdaptedElement} element
   * @param {FormGuard} guard
   */
  constructor(element, guard) {
    this.#element = element;
    this.#guard = guard;
  }

  /** Asks for a try at the next `review` that finds the widget in view. */
  request() {
    // A page that resets the widget on every error must not hurry the retry.
    this.#isDue = !this.#retryTimer;
  }

  /**
   * @param {number} delayMs
   * @param {() => void} onDue
   * @returns {boolean} false if a retry was planned already
   */
  retryAfter(delayMs, onDue) {
    if (this.#retryTimer) return false;
    this.#retryTimer = setTimeout(() => {
      this.#retryTimer = undefined;
      this.request();
      onDue();
    }, delayMs);
    return true;
  }

  /** @returns {boolean} whether a try is due, now that the visitor has shown that they are there */
  onPresence() {
    this.#lastActive = Date.now();
    return this.#isDue;
  }

  /**
   * Makes the requested try, if this is the time and place for it.
   *
   * @param {boolean} isAwaited whether the page can do nothing before it has an id
   * @returns {boolean} whether the try was left to a touch, because other widgets have had the page's share
   */
  review(isAwaited) {
    const element = this.#element;
    const place = this.#isDue && Date.now() - this.#lastActive < IN_USE_MS && this.#guard.place;
    if (!place || !isInView(place)) return false;
    this.#isDue = false;
    starters = starters.filter((other) => other.isConnected);
    if (!starters.includes(element)) {
      if (starters.length >= (isAwaited ? MAX_STARTERS : 1)) return true;
      starters.push(element);
    }
    element.probe("view");
    return false;
  }
}

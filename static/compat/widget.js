import { FormGuard } from "./form-guard.js";
import { Placement, isButton, setAttribute } from "./placement.js";

/** @import { Failure, State, SudokuCaptchaElement, SudokuCaptchaEventMap } from "../types/index.js" */

/**
 * A vendor's options, translated into a form that is the same for all vendors.
 *
 * @typedef {object} WidgetConfig
 * @property {Record<string, string | undefined>} attributes of the element
 * @property {boolean} invisible show nothing until executed
 * @property {boolean} startsItself the page counts on an id without calling `execute`
 * @property {boolean} optional never hold the form
 * @property {boolean} hasCallback the page keeps its own account of whether the visitor has passed
 * @property {boolean} [errorsAreFinal] the page gives an execution up on `onError`
 * @property {(HTMLInputElement | HTMLTextAreaElement)[]} fields hold the id for the form
 * @property {(id: string) => void} onVerified
 * @property {() => void} onExpired the id has run out, or has been spent
 * @property {(code: string) => void} onError
 * @property {() => void} [onVisitorNeeded] once, before the visitor has to act
 * @property {() => void} [onVisitorDone]
 * @property {() => void} [onOpened]
 * @property {() => void} [onDismissed] the visitor closed the puzzle
 * @property {() => void} [onTimedOut] the puzzle expired unsolved
 */

/**
 * A wait for an id. Unlike the element's, it outlasts an error, since the visitor can try again.
 *
 * @typedef {object} Execution
 * @property {Promise<string>} promise
 * @property {(id: string) => void} resolve
 * @property {(reason: unknown) => void} reject
 * @property {boolean} [isPages] the page asked, and expects its callback even for an id that it has had
 * @property {Failure} [failure] the error on display
 */

const AT_REST = ["idle", "verified", "expired", "error"];
/** Errors in the site's set-up, which trying again cannot mend. */
const FATAL = ["unknown-sitekey", "origin-not-allowed"];

/** One widget in the container that a site gave to a vendor's `render`. */
export class VendorWidget {
  #element = /** @type {SudokuCaptchaElement} */ (document.createElement("sudoku-captcha"));
  #listening = new AbortController();
  #placement;
  #guard;
  #config;
  /** @type {Execution | undefined} */
  #execution;
  #resetting = false;
  #needsVisitor = false;
  #owesExpiry = false;
  /** What the form was like when it was last looked at. */
  #lastForm = { form: /** @type {Element | null} */ (null), isLocked: false };
  /** Whether the last id expired, with no new one since. */
  expired = false;

  /**
   * @param {string} id
   * @param {WidgetConfig} config
   */
  constructor(id, config) {
    const { signal } = this.#listening;
    this.#config = config;
    this.#element.setAttribute("name", "");
    this.#placement = new Placement(this.#element, id, () => this.close(), signal);
    this.#guard = new FormGuard(this.#element, this.#placement, () => this.#obtainId().promise, signal);
    this.#relayEvents();
    // An id is spent while the page still waits for its reply, and a page may meet an expiry with an alert or a
    // reload. So it hears of a spent id only when the visitor goes on.
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => this.#reportLostId(), { capture: true, signal });
  }

  get response() {
    return this.#element.value;
  }

  /** @returns {Pick<Placement, "container" | "isImplicit" | "isMounted" | "isOnPage" | "isEmptiedBy">} */
  get placement() {
    return this.#placement;
  }

  /**
   * Puts the widget into a container, or gives it new options there. Its id stays if it still fits them.
   *
   * @param {HTMLElement} container
   * @param {WidgetConfig} config
   * @param {boolean} isImplicit
   */
  mount(container, config, isImplicit) {
    const placement = this.#placement;
    const { fields, hasCallback } = this.#config;
    // The page may have put listeners or attributes on the fields.
    if (`${fields.map(({ name }) => name)}` === `${config.fields.map(({ name }) => name)}`) config = { ...config, fields };
    else for (const field of fields) field.remove();
    this.#config = config;
    this.#withoutCallbacks(() => Object.entries(config.attributes).forEach(([name, value]) => setAttribute(this.#element, name, value || undefined)));
    Object.assign(placement, { fields: config.fields, invisible: config.invisible || isButton(container), isImplicit });
    Object.assign(this.#guard, { optional: config.optional, startsItself: config.startsItself && !isButton(container) });
    this.#fillFields();

    const isNewPlace = container !== placement.container;
    if (isNewPlace) {
      this.#leaveContainer();
      placement.moveTo(container);
      if (isButton(container)) container.addEventListener("click", this.#onPress);
      this.#startItself();
    }
    this.repair(isNewPlace);
    // The page brings its callback only now, to a widget that was rendered from the markup and has passed.
    const id = this.response;
    if (id && config.hasCallback && !hasCallback) setTimeout(() => id === this.response && !this.#execution && this.#config.onVerified(id));
  }

  /** Leaves the page, and keeps the id for the next container. */
  unmount() {
    this.#leaveContainer();
    this.#placement.moveTo();
  }

  /** Restores the widget after the page has changed. */
  repair(hasMoved = false) {
    const cameBack = this.#placement.repair() || hasMoved;
    const guard = this.#guard;
    const before = this.#lastForm;
    if (!this.#placement.isOnPage) return;
    const now = (this.#lastForm = { form: guard.form, isLocked: guard.isLocked });
    guard.review();
    // A rewritten page that waits for its callback again would leave the visitor with a tick and no way on.
    const wasForgotten = (hasMoved && (!now.form || now.form !== before.form)) || (now.isLocked && !before.isLocked);
    if (cameBack && wasForgotten && this.response && this.#config.hasCallback && (guard.startsItself || !this.#placement.invisible)) this.#element.reset();
  }

  /** @returns {Promise<string>} the id; rejects with the error on display, or an `AbortError`, when the puzzle is closed */
  execute() {
    return this.#obtainId(true).promise;
  }

  /** Drops the id. Wrappers reset on a timer and on every error, so an open puzzle or message stays. */
  reset() {
    this.expired = this.#owesExpiry = false;
    if (!["idle", "verified", "expired"].includes(this.#element.state)) return;
    this.#withoutCallbacks(() => this.#element.reset());
    this.#startItself();
  }

  /** Closes an open puzzle, and leaves a solved one as it is. */
  close() {
    this.#placement.hideDialog();
    if (!this.response) this.#element.reset();
  }

  remove() {
    this.#listening.abort();
    this.unmount();
    this.#abortExecution();
  }

  #leaveContainer() {
    this.#placement.container?.removeEventListener("click", this.#onPress);
  }

  /** @param {MouseEvent} event */
  #onPress = (event) => {
    event.preventDefault();
    // The second half of a double click would send the id again.
    if (event.detail < 2) this.execute().catch(() => {});
  };

  /** @param {boolean} [isPages] */
  #obtainId(isPages) {
    const execution = (this.#execution ??= createExecution());
    execution.isPages ||= isPages;
    // With an id, the element first finds out whether it is still good.
    if (!this.response) this.#reveal();
    this.#askElement();
    return execution;
  }

  #askElement() {
    const execution = this.#execution;
    const isCurrent = () => execution && execution === this.#execution;
    this.#element.execute().then(
      (id) => isCurrent() && this.#deliver(id, false),
      (error) => isCurrent() && error.name === "AbortError" && this.#abortExecution(),
    );
  }

  #reveal() {
    if (this.#placement.invisible || !this.#placement.isSeen) this.#placement.showDialog();
  }

  /**
   * @param {string} id
   * @param {boolean} isNew
   */
  #deliver(id, isNew) {
    const execution = this.#execution;
    const neededVisitor = this.#needsVisitor;
    this.#execution = undefined;
    this.expired = this.#needsVisitor = false;
    this.#placement.hideDialog();
    if (neededVisitor) this.#config.onVisitorDone?.();
    if (isNew) this.#guard.announce(() => this.#config.onVerified(id));
    else if (execution?.isPages) this.#config.onVerified(id);
    execution?.resolve(id);
  }

  #abortExecution() {
    const execution = this.#execution;
    this.#execution = undefined;
    execution?.reject(execution.failure ?? new DOMException("The widget was closed.", "AbortError"));
  }

  /** No visitor passes unseen, so all that starting by itself can do is tell the page that the visitor is needed. */
  #startItself() {
    if (!this.#guard.startsItself) return;
    this.#needsVisitor = false;
    setTimeout(() => this.response || !this.#placement.container || this.#callForVisitor());
    this.#guard.review();
  }

  #callForVisitor() {
    if (this.#needsVisitor) return;
    this.#needsVisitor = true;
    this.#config.onVisitorNeeded?.();
  }

  /** @param {() => void} change one that the page made, and need not be told of */
  #withoutCallbacks(change) {
    this.#resetting = true;
    change();
    this.#resetting = false;
  }

  #fillFields() {
    for (const field of this.#config.fields) field.value = this.response;
  }

  #relayEvents() {
    this.#on("input", () => this.#fillFields());
    this.#on("change", () => this.#fillFields());
    this.#on("verified", ({ detail }) => this.#deliver(detail.id, true));
    this.#on("expired", () => this.#reportLostId());
    this.#on("error", ({ detail }) => this.#onFailure(detail));
    this.#on("statechange", ({ detail: { state, previous } }) => {
      if (previous === "verified") this.#onIdLost();
      if (state === "idle" && previous !== "verified") this.#onClosed(previous);
      else if (AT_REST.includes(previous) && !AT_REST.includes(state)) this.#onOpened();
      else if (state === "expired" && previous !== "verified") this.#config.onTimedOut?.();
    });
  }

  #onIdLost() {
    // During an execution a new id is on its way, and react-google-recaptcha would take an expiry for the result.
    if (this.#resetting || this.#execution) return;
    this.expired = this.#owesExpiry = true;
    this.#startItself();
  }

  #reportLostId() {
    if (!this.#owesExpiry) return;
    this.#owesExpiry = false;
    this.#config.onExpired();
  }

  #onOpened() {
    this.#owesExpiry = false;
    if (this.#execution) {
      this.#execution.failure = undefined;
      this.#reveal();
    }
    // The callback hands the id to the page, and the element watches over only an id that `execute` has handed out.
    this.#askElement();
    this.#callForVisitor();
    this.#config.onOpened?.();
  }

  /** @param {State} previous */
  #onClosed(previous) {
    const failure = this.#execution?.failure;
    this.#placement.hideDialog();
    this.#abortExecution();
    this.#needsVisitor &&= this.#guard.startsItself;
    if (this.#resetting) return;
    if (failure && this.#config.errorsAreFinal) this.#config.onError(failure.code);
    else if (!AT_REST.includes(previous)) this.#config.onDismissed?.();
  }

  /** @param {Failure} failure */
  #onFailure(failure) {
    if (this.#execution) this.#execution.failure = failure;
    if (FATAL.includes(failure.code)) this.#abortExecution();
    if (!this.#execution || !this.#config.errorsAreFinal) this.#config.onError(failure.code);
  }

  /**
   * Listens, and stops the event from bubbling: Vue would pass it to a wrapper's listener of the same name.
   *
   * @template {keyof SudokuCaptchaEventMap} Type
   * @param {Type} type
   * @param {(event: SudokuCaptchaEventMap[Type]) => void} listener
   */
  #on(type, listener) {
    const options = { signal: this.#listening.signal };
    this.#element.addEventListener(type, (event) => event.stopPropagation(), options);
    this.#element.addEventListener(type, listener, options);
  }
}

function createExecution() {
  const execution = /** @type {Execution} */ ({});
  execution.promise = new Promise((resolve, reject) => Object.assign(execution, { resolve, reject }));
  return execution;
}

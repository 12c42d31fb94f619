import { Execution } from "./execution.js";
import { FormGuard } from "./form-guard.js";
import { SelfStart } from "./self-start.js";

/** @import { Failure, State, SudokuCaptchaEventMap } from "../types/index.js" */
/** @import { AdaptedElement } from "../widget/adapter.js" */
/** @import { WidgetConfig } from "./options.js" */
/** @import { Placement } from "./placement.js" */

const AT_REST = ["idle", "verified", "expired", "error"];
/** Errors in the site's set-up, which trying again cannot mend. */
const FATAL = ["unknown-sitekey", "origin-not-allowed"];

/** Runs the element for a page, and turns its events into the vendor's callbacks. */
export class Session {
  config;
  guard;
  selfStart;
  /** Whether the last id expired, with no new one since. */
  expired = false;
  #element;
  #placement;
  /** @type {Execution | undefined} */
  #execution;
  /** The last id that the page was given. */
  #deliveredId = "";
  #isResetting = false;
  #isSelfStarted = false;
  /** Whether a puzzle has been shown since the element was last at rest. */
  #isOpen = false;
  #needsVisitor = false;
  #owesExpiry = false;

  /**
   * @param {AdaptedElement} element
   * @param {Placement} placement
   * @param {WidgetConfig} config
   * @param {AbortSignal} signal
   */
  constructor(element, placement, config, signal) {
    this.#element = element;
    this.#placement = placement;
    this.config = config;
    const host = {
      config: () => this.config,
      response: () => this.response,
      isSeen: () => placement.isSeen,
      needsVisitor: () => this.#needsVisitor,
      obtainId: () => this.#obtainId().promise,
      onSent: () => this.selfStart.onSent(this.response),
      onDeclined: () => this.config.startsItself && this.#callForVisitor(),
    };
    // The back end spends an id while the page still waits for its reply, and a page may meet an expiry with an alert
    // or a reload. So the page hears of a spent id only at the visitor's next action.
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => this.#reportLostId(), { capture: true, signal });
    this.selfStart = new SelfStart(element, host, signal);
    this.guard = new FormGuard(element, placement, host, signal);
    element.adapter = {
      mayProbe: (cause) => this.selfStart.allows(cause),
      holdsSubmit: () => this.guard.leavesSubmitToElement,
      resumeSubmit: (submitter) => this.guard.resumeSubmit(submitter),
    };

    /**
     * Listens, and stops the event from bubbling: Vue would pass it to a wrapper's listener of the same name.
     *
     * @type {<Type extends keyof SudokuCaptchaEventMap>(type: Type, listener: (event: SudokuCaptchaEventMap[Type]) => void) => void}
     */
    const on = (type, listener) => {
      element.addEventListener(type, (event) => event.stopPropagation(), { signal });
      element.addEventListener(type, listener, { signal });
    };
    on("input", () => this.fillFields());
    on("change", () => this.fillFields());
    on("verified", ({ detail }) => this.#isAwaited && this.#deliver(detail.id));
    on("expired", () => this.#reportLostId());
    on("error", ({ detail }) => this.#isAwaited && this.#onFailure(detail));
    on("statechange", ({ detail }) => this.#onStateChange(detail.state, detail.previous));
  }

  /** The id, once the page has been given it. */
  get response() {
    return this.#element.value === this.#deliveredId ? this.#deliveredId : "";
  }

  /** False for an invisible widget that nobody has executed. With `auto` it may pass, and keeps its id until then. */
  get #isAwaited() {
    return !!this.#execution || this.config.startsItself || !this.config.invisible || this.#placement.hasRow;
  }

  /** @returns {Promise<string>} the id; rejects with the error on display, or an `AbortError`, when the puzzle is closed */
  execute() {
    const execution = this.#obtainId();
    execution.isFromPage = true;
    return execution.promise;
  }

  /** Drops the id. Wrappers reset on a timer and on every error, so an open puzzle or message stays. */
  reset() {
    this.expired = this.#owesExpiry = false;
    if (!["idle", "verified", "expired"].includes(this.#element.state)) return;
    this.withoutCallbacks(() => this.#element.reset());
    this.#needsVisitor = false;
    this.selfStart.onReset();
  }

  /** Closes an open puzzle, and leaves a solved one as it is. */
  close() {
    this.#placement.hideDialog();
    if (!this.#element.value) this.#element.reset();
  }

  /** In a new container, the page may have to be told again that the visitor is needed. */
  onMoved() {
    this.#needsVisitor = false;
  }

  /** Calls the callback with the id that the widget already has, unless an execution is about to. */
  repeatCallback() {
    const id = this.response;
    setTimeout(() => id && id === this.response && !this.#execution && this.config.onVerified(id));
  }

  abortExecution() {
    this.#execution?.abort();
    this.#execution = undefined;
  }

  /** @param {() => void} change one that the page made, and need not be told of */
  withoutCallbacks(change) {
    this.#isResetting = true;
    change();
    this.#isResetting = false;
  }

  fillFields() {
    for (const field of this.config.fields) field.value = this.response;
  }

  #obtainId() {
    const execution = (this.#execution ??= new Execution());
    if (this.#isOpen) this.#placement.reveal();
    else this.#placement.conceal();
    this.#askElement();
    return execution;
  }

  #askElement() {
    const execution = this.#execution;
    const isCurrent = () => execution && execution === this.#execution;
    this.#element.execute().then(
      (id) => isCurrent() && this.#deliver(id),
      (error) => isCurrent() && error.name === "AbortError" && this.abortExecution(),
    );
  }

  /** @param {string} id */
  #deliver(id) {
    const execution = this.#execution;
    const neededVisitor = this.#needsVisitor;
    const isNew = id !== this.#deliveredId;
    this.#deliveredId = id;
    this.#execution = undefined;
    this.expired = this.#needsVisitor = this.#owesExpiry = false;
    this.fillFields();
    this.#placement.hideDialog();
    if (neededVisitor) this.config.onVisitorDone?.();
    if (!execution) this.selfStart.onUnaskedPass(this.#isSelfStarted);
    if (isNew || execution?.isFromPage) this.config.onVerified(id);
    execution?.resolve(id);
  }

  /**
   * @param {State} state
   * @param {State} previous
   */
  #onStateChange(state, previous) {
    if (AT_REST.includes(state)) this.#isOpen = false;
    else if (AT_REST.includes(previous)) this.#onStarted(state, previous);

    if (previous === "verified") this.#onIdLost(state);
    else if (state === "idle") this.#onClosed(previous);
    else if (state === "solving" && !this.#isOpen) {
      this.#isOpen = true;
      this.#showToVisitor();
      this.config.onOpened?.();
    } else if (this.#isAwaited && (state === "error" || state === "expired")) {
      this.#showToVisitor();
      if (state === "expired") this.config.onTimedOut?.();
    }
  }

  /**
   * @param {State} state
   * @param {State} previous
   */
  #onStarted(state, previous) {
    // The element stays at rest while it asks for a silent challenge, and so skips "loading".
    this.#isSelfStarted = !this.#execution && previous !== "error" && (state === "working" || state === "checking");
    if (this.#execution) {
      this.#execution.failure = undefined;
      this.#owesExpiry = false;
    }
    // `execute()` makes the element watch whether the id gets spent, but also takes the focus, which a self-start must not.
    if (!this.#isSelfStarted) this.#askElement();
  }

  #showToVisitor() {
    this.#callForVisitor();
    if (this.#execution) this.#placement.reveal();
  }

  #callForVisitor() {
    if (this.#needsVisitor) return;
    this.#needsVisitor = true;
    this.config.onVisitorNeeded?.();
    this.guard.review();
  }

  /** @param {State} state */
  #onIdLost(state) {
    const wasDelivered = !!this.#deliveredId;
    this.#deliveredId = "";
    this.selfStart.onIdLost(state === "expired" ? "expired" : "dropped");
    // During an execution a new id is on its way, and react-google-recaptcha would take an expiry for the result.
    if (wasDelivered && !this.#isResetting && !this.#execution) this.expired = this.#owesExpiry = true;
  }

  #reportLostId() {
    if (!this.#owesExpiry) return;
    this.#owesExpiry = false;
    this.config.onExpired();
  }

  /** @param {State} previous */
  #onClosed(previous) {
    const { config } = this;
    const failure = this.#execution?.failure;
    this.#placement.hideDialog();
    this.abortExecution();
    if (!config.startsItself) this.#needsVisitor = false;
    // The element was stopped before it knew whether the visitor is needed.
    else if (!this.#needsVisitor) this.selfStart.request();
    if (this.#isResetting) return;
    if (failure && config.errorsAreFinal) config.onError(failure.code);
    else if (!AT_REST.includes(previous)) config.onDismissed?.();
  }

  /** @param {Failure} failure */
  #onFailure(failure) {
    if (this.#execution) this.#execution.failure = failure;
    if (FATAL.includes(failure.code)) this.abortExecution();
    if (!this.#execution || !this.config.errorsAreFinal) this.config.onError(failure.code);
  }
}

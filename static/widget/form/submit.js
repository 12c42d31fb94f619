/** @import { Adapter, ProbeCause } from "../adapter.js" */
/** @import { Listen } from "../dom.js" */
/** @import { Flow } from "../flow.js" */
import { create, setText, swallow } from "../dom.js";
import { FormControl } from "./control.js";
import { guardResend } from "./resend.js";

/**
 * The `open` attribute: "submit", "manual", or undefined for a widget that is always visible.
 * @param {Element} element
 */
export const openMode = (element) => ["submit", "manual"].find((mode) => mode === element.getAttribute("open"));

/** @type {SubmitEvent | undefined} The submit that was left to the site's validation. All widgets share this, since the site may replace its form. */
let deferred;

/** @param {HTMLElement} element */
const isVisible = (element) => element.checkVisibility?.({ visibilityProperty: true }) ?? element.offsetWidth;

/**
 * Holds the element's form until there is an id, and then sends it on.
 * @param {FormControl & { adapter?: Adapter }} element
 * @param {Flow} flow
 * @param {HTMLElement} anchor Where the browser points its own validation message.
 * @param {{ open: () => void, probe: (cause: ProbeCause) => void, verify: () => void, showRequired: () => void }} host
 */
export function linkForm(element, flow, anchor, host) {
  const note = create("p", { role: "alert", class: "sudoku-captcha-note" });
  const mode = () => openMode(element);
  /** @param {SubmitEvent} event */
  const mayHold = ({ target, submitter }) =>
    target === element.form && element.willValidate && mode() !== "manual" && !submitter?.hasAttribute("formnovalidate") &&
    (element.adapter?.holdsSubmit() ?? !element.optional);
  /** @type {{ submitter: HTMLElement | null } | undefined} The submit that waits for the id. */
  let pendingSubmit;
  /** @type {Event | undefined} The click that is being handled. */
  let click;

  const hasInvalidField = () =>
    /** @type {HTMLInputElement[]} */ ([...(element.form?.elements ?? [])]).some(
      (control) => control.type !== element.type && control.willValidate && !control.validity.valid && isVisible(control),
    );

  /**
   * In a closed dialog or a hidden tab the widget's message cannot be seen, so put a note by the button.
   * @param {Element | null} submitter
   */
  function explainIfHidden(submitter) {
    if (isVisible(anchor)) return;
    if (submitter) submitter.after(note);
    else element.form?.append(note);
  }

  /**
   * Verifies a full board, or else asks the visitor for their part.
   * @param {HTMLElement | null} submitter
   * @param {boolean} sendsOn Whether the form is sent once there is an id.
   */
  function requireId(submitter, sendsOn = true) {
    host.probe("submit");
    if (flow.probing) return void flow.probing.then(() => requireId(submitter, sendsOn));
    if (flow.puzzle?.solution()) host.verify();
    else if (mode()) host.open();
    const isUnderWay = mode() || flow.state === "working" || flow.state === "checking";
    if (!isUnderWay) host.showRequired();
    else if (sendsOn) pendingSubmit = { submitter };
    explainIfHidden(submitter);
  }

  /** Submits the form, if a submit was waiting for the id. */
  function resumeSubmit() {
    const submitter = /** @type {HTMLButtonElement | null | undefined} */ (pendingSubmit?.submitter);
    if (!pendingSubmit) return;
    pendingSubmit = undefined;
    element.form?.requestSubmit(submitter?.form === element.form ? submitter : null);
  }

  /** @param {SubmitEvent} event */
  function hold(event) {
    swallow(event);
    requireId(event.submitter);
  }

  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    flow.checkExpiry();
    if (flow.id || !mayHold(event)) return;
    // jQuery Validate keeps its rules where the browser does not see them.
    const isRefusedBySite = /** @type {any} */ (window).jQuery?.data?.(element.form, "validator")?.checkForm?.() === false;
    // A site that says nothing about an invalid field may accept it, so a second press is held as usual.
    if (!isRefusedBySite && ((deferred && deferred !== event) || !hasInvalidField())) return hold(event);
    deferred = event;
    // This listener runs after the site's, and holds the form if none of them has.
    event.currentTarget?.addEventListener("submit", () => event.eventPhase && !event.defaultPrevented && hold(event), { once: true });
  }

  /** @param {SubmitEvent} event */
  function holdResend(event) {
    if (!mayHold(event)) return false;
    pendingSubmit = { submitter: event.submitter };
    flow.confirmId().then(() => (flow.id ? resumeSubmit() : requireId(event.submitter)));
    return true;
  }

  element.addEventListener("invalid", (event) => {
    const button = /** @type {any} */ (click?.target)?.closest?.("button,[type=submit],[type=image]");
    // Without a click, a script has called checkValidity(), which should show nothing.
    if (!button || !element.validity.valueMissing) return;
    if (!/submit|image/.test(button.type)) return explainIfHidden(button);
    // The browser's validation bubble would repeat our message and cover the puzzle.
    event.preventDefault();
    // While the click is still being dispatched, this is a script's own check and not a submit.
    if (!hasInvalidField()) requireId(button, !click?.eventPhase && button.form === element.form);
  });

  return {
    onPassed() {
      if (!element.adapter) return resumeSubmit();
      const held = pendingSubmit;
      pendingSubmit = undefined;
      if (held) element.adapter.resumeSubmit(held.submitter);
    },

    /** @param {AbortSignal} signal Aborts when the element leaves the page. */
    connect(signal) {
      /** @type {Listen} Capturing at the root runs ahead of the site's own handlers. */
      const listen = (type, listener, target = element.getRootNode()) => target.addEventListener(type, listener, { signal, capture: true });
      listen("submit", onSubmit);
      listen("click", (event) => {
        click = event;
        setTimeout(() => (click = undefined));
      });
      listen("invalid", () => (deferred = undefined));
      listen("input", ({ isTrusted }) => {
        deferred = undefined;
        // A visitor who goes back to a field has not finished after all.
        if (isTrusted && !mode()) pendingSubmit = undefined;
      });
      for (const touch of ["focusin", "input", "click"]) {
        listen(touch, ({ target }) => target !== element && (element.form ?? target).contains(target) && host.probe("touch"));
      }
      guardResend(element, flow, listen, holdResend);
      listen("abort", () => note.remove(), signal);
    },

    /** @param {string} required The validation message while it is unsolved. */
    render(required) {
      FormControl.sync(element, flow.id, !flow.id && !mode() && !element.optional && required, anchor);
      setText(note, required);
      if (flow.id || element.shadowRoot?.activeElement) note.remove();
      // A visible widget sends the form on only if the answer that was being checked is right.
      if (flow.state === "idle" || (!mode() && !flow.id && !flow.busy)) pendingSubmit = undefined;
    },
  };
}

/** @import { Adapter, ProbeCause, SubmitMode } from "../adapter.js" */
/** @import { Service } from "../api.js" */
/** @import { Listen } from "../dom.js" */
/** @import { Flow } from "../flow.js" */
import { isOutage, sleep } from "../api.js";
import { create, detach, setText, swallow } from "../dom.js";
import { FormControl } from "./control.js";
import { guardResend } from "./resend.js";
import { controlsOf, delaySubmit, inferSubmitter, isBeingSubmitted } from "./scripted.js";

/** A submit waits this long for the reply to a probe, before the widget shows that it is loading. */
const QUIET_WAIT_MS = 2000;
/** A slow uplink, in bytes a second. The back end sees the id only when the upload has ended. */
const UPLOAD_RATE = 50_000;

/**
 * The `open` attribute: "submit", "manual", or undefined for a widget that is always visible.
 * @param {Element} element
 */
export const openMode = (element) => ["submit", "manual"].find((mode) => mode === element.getAttribute("open"));

/**
 * A submit that waits for an id.
 * @typedef {object} Pending
 * @property {() => void} send
 * @property {boolean} [opens] Whether it has opened the widget.
 * @property {boolean} [isCertain] Whether it goes on without an id too.
 * @property {boolean} [isAsking] Whether it waits for the service's reply to a probe or a check.
 * @property {boolean} [isLatestAct] Whether the visitor has not clicked or pressed a key since.
 */

/** @type {SubmitEvent | undefined} The submit that was left to the site's validation. All widgets share this, since the site may replace its form. */
let deferred;

/** @param {HTMLElement} element */
const isVisible = (element) => element.checkVisibility?.({ visibilityProperty: true }) ?? element.offsetWidth;

/**
 * Holds the element's form until there is a good id, and then sends it on.
 * @param {FormControl & { adapter?: Adapter }} element
 * @param {Flow} flow
 * @param {Service} service
 * @param {HTMLElement} anchor Where the browser points its own validation message.
 * @param {{ open: () => void, probe: (cause: ProbeCause) => void, verify: () => void, showRequired: () => void }} host
 */
export function linkForm(element, flow, service, anchor, host) {
  const note = create("p", { role: "alert", class: "sudoku-captcha-note" });
  const form = () => (element.adapter ?? element).form;
  const resend = guardResend(element, flow, service, form);
  /** @type {Pending | undefined} */
  let pending;
  /** @type {Event | undefined} The click that is being handled. */
  let click;
  /** @type {AbortSignal | undefined} */
  let connection;
  /** How often a submit or a script has read the form. */
  let reads = 0;

  const controls = () => {
    const current = form();
    return current ? controlsOf(current).filter(({ type }) => type !== element.type) : [];
  };
  const invalidFields = () => controls().filter((control) => control.willValidate && control.validity?.valid === false);
  const hasInvalidField = () => invalidFields().some(isVisible);
  const mayPassAlone = () => flow.probing || (flow.silent && flow.busy) || element.hasAttribute("auto") || flow.hasReceipt;
  const prepareId = () => flow.prepareId(controls().flatMap(({ files }) => [...(files ?? [])]).reduce((sum, { size }) => sum + size, 0) / UPLOAD_RATE);

  /**
   * @param {HTMLElement | null} submitter
   * @returns {SubmitMode}
   */
  function modeFor(submitter) {
    if (!element.willValidate || submitter?.hasAttribute("formnovalidate")) return;
    if (element.adapter) return element.adapter.submitMode(submitter);
    const mode = openMode(element);
    if (!element.optional && mode !== "manual") return mode ? "open" : "hold";
  }

  /**
   * In a closed dialog or a hidden tab the widget's message cannot be seen, so put a note by the button.
   * @param {Element | null} submitter
   */
  function explainIfHidden(submitter) {
    if (element.adapter || isVisible(openMode(element) ? (element.parentElement ?? anchor) : anchor)) return;
    if (submitter) submitter.after(note);
    else form()?.append(note);
  }

  /** Waits briefly for the reply to a probe. A slow or absent service is then shown as such. */
  async function awaitProbe() {
    const failure = await Promise.race([flow.probing, sleep(QUIET_WAIT_MS)]);
    if (!flow.busy && !flow.id && (flow.probing || isOutage(failure))) flow.start();
  }

  /**
   * Keeps a submit waiting for a reply of the service's.
   * @param {Pending | undefined} waiting
   * @param {Promise<unknown>} reply
   * @returns {Promise<boolean>} False if the submit has been sent, dropped or replaced meanwhile.
   */
  async function awaitReply(waiting, reply) {
    if (waiting) (pending = waiting).isAsking = true;
    await reply;
    if (waiting) waiting.isAsking = false;
    return !waiting || pending === waiting;
  }

  /** @param {HTMLElement | null} submitter */
  const submitWith = (submitter) => () => form()?.requestSubmit(/** @type {HTMLButtonElement | null} */ (submitter)?.form === form() ? submitter : null);

  /**
   * Passes silently, verifies a full board, or else asks the visitor for their part.
   * @param {HTMLElement | null} submitter
   * @param {boolean} sendsOn Whether the form is sent once there is an id.
   * @param {() => void} send
   */
  async function requireId(submitter, sendsOn = true, send = submitWith(submitter)) {
    const opens = modeFor(submitter) === "open";
    // While an earlier submit awaits its reply, a reset of the form belongs to that one.
    const waiting = sendsOn ? { send, opens, isLatestAct: !resend.awaitsReply() } : undefined;
    if (!opens) host.probe("submit");
    if (!opens && flow.probing && !flow.busy && !(await awaitReply(waiting, awaitProbe()))) return;
    if (flow.puzzle?.solution()) host.verify();
    else if (opens) host.open();
    if (!opens && !flow.busy) host.showRequired();
    else if (waiting) pending = waiting;
    if (opens || !flow.busy) explainIfHidden(submitter);
  }

  /** Sends the submit that waits, if it still does. */
  function resume() {
    const waiting = pending;
    pending = undefined;
    waiting?.send();
  }

  /** @param {SubmitEvent} event */
  function hold(event) {
    swallow(event);
    requireId(event.submitter);
  }

  /** @param {SubmitEvent} event */
  function holdUnlessInvalid(event) {
    // jQuery Validate keeps its rules where the browser does not see them.
    const isRefusedBySite = /** @type {any} */ (window).jQuery?.data?.(form(), "validator")?.checkForm?.() === false;
    // A site that says nothing about an invalid field may accept it, so a second press is held as usual.
    if (!isRefusedBySite && ((deferred && deferred !== event) || !hasInvalidField())) return hold(event);
    deferred = event;
    // This listener runs after the site's, and holds the form if none of them has.
    event.currentTarget?.addEventListener("submit", () => event.eventPhase && !event.defaultPrevented && hold(event), { once: true });
  }

  /**
   * Holds a submit until the service has confirmed the id, or has given another.
   * @param {SubmitEvent} event
   */
  async function holdToConfirm(event) {
    const { submitter } = event;
    swallow(event);
    // If the id has been sent before, a reset of the form belongs to that earlier submit.
    const waiting = { send: submitWith(submitter), isLatestAct: !resend.isResend() };
    if (!(await awaitReply(waiting, prepareId()))) return;
    if (flow.id) {
      resend.onSent();
      resume();
    } else {
      pending = undefined;
      if (!resend.isPremature()) requireId(submitter, true, waiting.send);
    }
  }

  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    if (event.target !== form()) return;
    flow.checkExpiry();
    const holds = modeFor(event.submitter);
    if (!flow.id) return holds && holdUnlessInvalid(event);
    if (holds && !resend.isResubmit() && (resend.isResend() || !flow.verification?.isFresh)) return holdToConfirm(event);
    pending = undefined;
    resend.onSent(event);
  }

  /**
   * A script's form.submit() waits for a silent pass, but never for the visitor: it may be only to refresh the form.
   * @param {() => void} send
   */
  async function onScriptSubmit(send) {
    flow.checkExpiry();
    const waiting = { send, isCertain: true, isLatestAct: true };
    const holds = !flow.id && modeFor(null);
    if (holds) host.probe("submit");
    if (holds && flow.probing && !(await awaitReply(waiting, flow.probing))) return;
    pending = waiting;
    if (!holds || !flow.silent || !flow.busy) resume();
  }

  /**
   * A page may empty its form right after a submit, so that reset waits too. Any other reset drops the submit.
   * @param {Event} event
   */
  function onReset(event) {
    if (event.target !== form() || !pending) return;
    if (!pending.isLatestAct) return pending.opens || (pending = undefined);
    const { send } = pending;
    swallow(event);
    pending.send = () => {
      const readsBefore = reads;
      send();
      // A form that the browser refused as invalid keeps its text.
      if (reads === readsBefore && !pending) return;
      // A button named "reset" hides the form's own method.
      HTMLFormElement.prototype.reset.call(event.target);
    };
  }

  /** @param {Event} event */
  function onInvalid(event) {
    const current = element.form;
    if (!current || !element.validity.valueMissing) return;
    const button = /** @type {any} */ (click?.target)?.closest?.("button,[type=submit],[type=image]");
    if (/submit|image/.test(button?.type)) {
      // The browser's validation bubble would repeat our message and cover the puzzle.
      event.preventDefault();
      // While the click is still being dispatched, this is a script's own check and not a submit.
      if (!hasInvalidField()) requireId(button, !click?.eventPhase && button.form === current);
    } else if (mayPassAlone() && !invalidFields().length && isBeingSubmitted(current)) {
      event.preventDefault();
      const submitter = inferSubmitter(current);
      requireId(submitter ?? null, submitter !== undefined);
    } else if (button) explainIfHidden(button);
  }

  /** @param {Event} event */
  function onTouch({ isTrusted, type, target }) {
    const touched = /** @type {HTMLInputElement} */ (target);
    // Without a form, the controls that have none either stand in for it.
    const isInForm = form() ? touched.form === form() || form()?.contains(touched) : touched.closest?.("input,textarea,select,button") && !touched.closest("form");
    // A link leads away from the form, and a receipt that is on its way to the service would be lost.
    if (!isTrusted || !isInForm || target === element || touched.closest("a[href]")) return;
    if (type !== "focusin") host.probe("touch");
    // The page can move the focus too, as with `autofocus`.
    else if (navigator.userActivation?.isActive && !touched.autofocus && !flow.hasReceipt) host.probe("view");
  }

  element.addEventListener("invalid", onInvalid);

  return {
    resend,
    prepareId,

    /**
     * Tells the page of a pass, and then sends the waiting submit on, unless the page has sent the form itself.
     * @param {() => void} announce
     * @returns {boolean} Whether the page has used the id at once.
     */
    onPassed(announce) {
      const [readsBefore, waiting, id] = [reads, pending, flow.id];
      // A reset from now on means that the page has sent the form itself.
      if (waiting) waiting.isLatestAct = false;
      announce();
      const isUsed = () => reads !== readsBefore || flow.id !== id;
      const wasUsed = isUsed();
      const sendOn = () => pending === waiting && (isUsed() ? (pending = undefined) : resume());
      const view = element.ownerDocument.defaultView;
      // A vendor's wrapper keeps the id in a framework's state, which must render before its submit handler has the id.
      if (waiting && element.adapter && view && !view.document.hidden) view.requestAnimationFrame(() => setTimeout(sendOn));
      else sendOn();
      return wasUsed;
    },

    /** @param {AbortSignal} signal Aborts when the element leaves the page. */
    connect(signal) {
      connection = signal;
      /** @type {Listen} Capturing at the root runs ahead of the site's own handlers. */
      const listen = (type, listener, target = element.getRootNode()) => target.addEventListener(type, listener, { signal, capture: true });
      resend.connect(listen);
      listen("submit", onSubmit);
      listen("reset", onReset);
      for (const type of ["click", "keydown"]) listen(type, ({ isTrusted }) => isTrusted && pending && (pending.isLatestAct = false));
      for (const type of ["submit", "formdata"]) listen(type, ({ target }) => target === form() && reads++);
      listen("click", (event) => {
        click = event;
        setTimeout(() => (click = undefined));
      });
      listen("invalid", () => (deferred = undefined));
      listen("input", ({ isTrusted }) => {
        deferred = undefined;
        // A visitor who goes back to a field has not finished after all. A radio button may have sent the form with this same click.
        if (isTrusted && !pending?.opens && !pending?.isCertain && !(click && pending?.isLatestAct)) pending = undefined;
      });
      for (const type of ["focusin", "input", "click"]) listen(type, onTouch);
      signal.addEventListener("abort", () => detach(note));
    },

    /** @param {string} required The validation message while it is unsolved. */
    render(required) {
      FormControl.sync(element, flow.id, !flow.id && !openMode(element) && !element.optional && required, anchor);
      setText(note, required);
      if (flow.id || element.shadowRoot?.activeElement) detach(note);
      const current = form();
      if (current && connection?.aborted === false && mayPassAlone()) delaySubmit(current, onScriptSubmit, connection);
      if (flow.id || flow.busy || pending?.isAsking) return;
      if (pending?.isCertain) resume();
      // A visible widget sends the form on only if the answer that was being checked is right.
      else if (flow.state === "idle" || !pending?.opens) pending = undefined;
    },
  };
}

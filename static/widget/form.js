/** @import { Flow } from "./flow.js" */
import { create, setAttributes } from "./dom.js";
import { preventDoubleSubmit } from "./double-submit.js";

/**
 * The `open` attribute: "submit", "manual", or undefined for a widget that is always visible.
 * @param {Element} element
 */
export const openMode = (element) => ["submit", "manual"].find((mode) => mode === element.getAttribute("open"));

/**
 * Connects the element to its form: keeps the id in a hidden field, and blocks submits until there is one.
 * @param {HTMLElement} element
 * @param {Flow} flow
 * @param {HTMLElement} anchor Where the browser points its own validation message.
 * @param {{ open: () => void, verify: () => void, showRequired: () => void }} host
 */
export function linkForm(element, flow, anchor, host) {
  const internals = element.attachInternals();
  // Form libraries read real inputs, and overlook an element's own form value.
  const field = create("input", { type: "hidden" });
  const note = create("p", { role: "alert", class: "sudoku-captcha-note" });
  const mode = () => openMode(element);
  /** @type {{ submitter: HTMLElement | null } | undefined} The submit that waits for the id. */
  let pendingSubmit;
  /** @type {Event | undefined} The click that is being handled. */
  let click;
  let sentId = "";

  /**
   * In a closed dialog or a hidden tab the widget's message cannot be seen, so put a note by the button.
   * @param {Element | null} submitter
   */
  function explainIfHidden(submitter) {
    if (anchor.checkVisibility?.({ visibilityProperty: true }) ?? anchor.offsetWidth) return;
    if (submitter) submitter.after(note);
    else internals.form?.append(note);
  }

  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    if (event.target !== internals.form || !internals.willValidate) return;
    flow.checkExpiry();
    sentId = flow.id;
    if (flow.id || mode() === "manual" || event.submitter?.hasAttribute("formnovalidate")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!verifyAndSend(event.submitter)) {
      if (mode() === "submit") {
        host.open();
        pendingSubmit = { submitter: event.submitter };
      } else host.showRequired(); // The form has `novalidate`, or the id has just expired.
    }
    explainIfHidden(event.submitter);
  }

  /**
   * If the visitor has done their part, verifies it and then sends the form. Returns whether they have.
   * @param {HTMLElement | null} submitter
   */
  function verifyAndSend(submitter, isFormReady = true) {
    if (flow.puzzle?.solution()) host.verify();
    const isVerifying = flow.state === "working" || flow.state === "checking";
    if (isVerifying && isFormReady) pendingSubmit = { submitter };
    return isVerifying;
  }

  element.addEventListener("invalid", (event) => {
    // Without a click, a script has called checkValidity(), which should show nothing.
    const clickedButton = /** @type {any} */ (click?.target)?.closest?.("button,[type=submit],[type=image]");
    if (!clickedButton) return;
    if (/submit|image/.test(clickedButton.type)) {
      // The browser's validation bubble would repeat our message and cover the puzzle.
      event.preventDefault();
      const controls = /** @type {HTMLInputElement[]} */ ([...(internals.form?.elements ?? [])]);
      const isFormReady = controls.every((control) => !control.willValidate || control.validity.valid);
      // While the click is still being dispatched, this is a script's own check and not a submit.
      const isSubmit = !click?.eventPhase && clickedButton.form === internals.form;
      if (!verifyAndSend(clickedButton, isFormReady && isSubmit)) host.showRequired();
    }
    explainIfHidden(clickedButton);
  });

  return {
    /** @param {AbortSignal} signal Aborts when the element leaves the page. */
    connect(signal) {
      // Capturing at the root runs ahead of the site's own handlers.
      const root = element.getRootNode();
      const options = { signal, capture: true };
      preventDoubleSubmit(root, () => internals.form, () => flow.id, options);
      root.addEventListener("submit", /** @type {EventListener} */ (onSubmit), options);
      root.addEventListener("click", (event) => {
        click = event;
        setTimeout(() => (click = undefined));
      }, options);
      // A visitor who goes back to a field has not finished after all.
      root.addEventListener("input", ({ isTrusted }) => isTrusted && !mode() && (pendingSubmit = undefined), options);
      // form.submit() fires `formdata`, but not `submit`.
      root.addEventListener("formdata", ({ target }) => target === internals.form && (sentId = flow.id), options);
      // A page restored by the Back button must not offer an id that it has already sent.
      addEventListener("pageshow", ({ persisted }) => persisted && flow.id && flow.id === sentId && flow.reset(), options);
      signal.onabort = () => note.remove();
    },

    /** @param {string} required The validation message while it is unsolved. */
    render(required) {
      const name = element.getAttribute("name") ?? "sudoku-captcha-response";
      setAttributes(field, { name, value: flow.id, form: element.getAttribute("form") });
      // A clone of the element has a copy of the original's field, which must go.
      if (field.parentNode !== element) {
        element.querySelector(":scope>[type=hidden]")?.remove();
        element.append(field);
      }
      internals.setValidity({ valueMissing: !flow.id && !mode() }, required, anchor);
      if (note.textContent !== required) note.textContent = required;
      if (flow.id || element.shadowRoot?.activeElement) note.remove();
      // A visible widget sends the form on only if the answer that was being checked is right.
      if (flow.state === "idle" || (!mode() && !flow.id && !flow.busy)) pendingSubmit = undefined;
    },

    /** Submits the form, if a submit was waiting for the id. */
    resumeSubmit() {
      const { form } = internals;
      const submitter = /** @type {HTMLButtonElement | null | undefined} */ (pendingSubmit?.submitter);
      if (!pendingSubmit) return;
      pendingSubmit = undefined;
      form?.requestSubmit(submitter?.form === form ? submitter : null);
    },
  };
}

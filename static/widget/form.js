/** @import { Flow } from "./flow.js" */
import { assign, create } from "./dom.js";

/**
 * What opens a widget that shows nothing at rest, or nothing for an ordinary one.
 * @param {Element} element
 */
export const openMode = (element) => ["submit", "manual"].find((mode) => mode === element.getAttribute("open"));

/**
 * Ties the element to its form: the field with the id, and no sending without it.
 * @param {HTMLElement} element
 * @param {Flow} flow
 * @param {HTMLElement} anchor Where the browser points its own validation message.
 * @param {{ open: () => void, demand: () => void }} host
 */
export function linkForm(element, flow, anchor, host) {
  const internals = element.attachInternals();
  // Form libraries read real inputs, and overlook an element's own form value.
  const field = create("input", { type: "hidden" });
  const note = create("p", { role: "alert", class: "sudoku-captcha-note" });
  const mode = () => openMode(element);
  /** @type {SubmitEvent | undefined} The submit that waits for the puzzle. */
  let held;
  /** @type {HTMLButtonElement | null | undefined} The button whose click is being handled. */
  let pressed;
  let sentId = "";

  /**
   * In a closed dialog or a hidden tab the widget cannot speak for itself, so a note by the button does.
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
    if (mode() === "submit") {
      host.open();
      held = event;
    } else host.demand(); // The form has `novalidate`, or the id ran out just now.
    explainIfHidden(event.submitter);
  }

  element.addEventListener("invalid", (event) => {
    // Without a press this is a script's checkValidity(), which should stay silent.
    if (!pressed) return;
    if (/submit|image/.test(pressed.type)) {
      // The browser's bubble would say the same, and cover the puzzle.
      event.preventDefault();
      host.demand();
    }
    explainIfHidden(pressed);
  });

  return {
    /** @param {AbortSignal} signal Ends when the element leaves the page. */
    connect(signal) {
      // Capturing at the root runs ahead of the site's own handlers.
      const root = element.getRootNode();
      const options = { signal, capture: true };
      root.addEventListener("submit", /** @type {EventListener} */ (onSubmit), options);
      root.addEventListener("click", ({ target }) => {
        pressed = /** @type {any} */ (target).closest?.("button,[type=submit],[type=image]");
        setTimeout(() => (pressed = null));
      }, options);
      // form.submit() fires this, but no submit event.
      root.addEventListener("formdata", ({ target }) => target === internals.form && (sentId = flow.id), options);
      addEventListener("pageshow", ({ persisted }) => persisted && flow.id && flow.id === sentId && flow.reset(), options);
      signal.onabort = () => note.remove();
    },

    /** @param {string} required The reason that an unsolved widget gives. */
    render(required) {
      const name = element.getAttribute("name") ?? "sudoku-captcha-response";
      assign(field, { name, value: flow.id, form: element.getAttribute("form") });
      // A copy of the element made from its markup brings the original's field along.
      if (field.parentNode !== element) {
        element.querySelector(":scope>[type=hidden]")?.remove();
        element.append(field);
      }
      internals.setValidity({ valueMissing: !flow.id && !mode() }, required, anchor);
      if (note.textContent !== required) note.textContent = required;
      if (flow.id || element.shadowRoot?.activeElement) note.remove();
      if (flow.state === "idle") held = undefined;
    },

    /** Sends the form on, if a submit was waiting for the id. */
    release() {
      const event = held;
      const { form } = internals;
      held = undefined;
      const submitter = /** @type {HTMLButtonElement | null | undefined} */ (event?.submitter);
      if (event) form?.requestSubmit(submitter?.form === form ? submitter : null);
    },
  };
}

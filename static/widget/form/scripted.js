// The browser tells a form's controls little about a submit that no click has caused.

import { swallow } from "../dom.js";

/** @param {HTMLFormElement} form */
export const controlsOf = (form) => /** @type {HTMLInputElement[]} */ ([...form.elements]);

/**
 * Whether the `invalid` event under way comes from a submit, and not from checkValidity() or reportValidity().
 * HTML has a form ignore requestSubmit() during a submit. At any other time that call validates again, and sends nothing,
 * since the form is invalid.
 * @param {HTMLFormElement} form
 */
export function isBeingSubmitted(form) {
  if (form.noValidate) return false;
  const root = form.getRootNode();
  let isIgnored = true;
  /** @param {Event} event */
  const onInvalid = (event) => {
    isIgnored = false;
    swallow(event);
  };
  root.addEventListener("invalid", onInvalid, true);
  form.requestSubmit();
  root.removeEventListener("invalid", onInvalid, true);
  return isIgnored;
}

/**
 * The submitter of such a submit: null if none would make a difference, and undefined if it cannot be known.
 * @param {HTMLFormElement} form
 */
export function inferSubmitter(form) {
  const buttons = controlsOf(form).filter(({ type }) => type === "submit");
  if (buttons.every((button) => !button.name && !button.hasAttribute("formaction"))) return null;
  return buttons.length === 1 ? buttons[0] : undefined;
}

/**
 * Lets `delay` put off a script's form.submit(), which fires no event that could be cancelled.
 * @param {HTMLFormElement} form
 * @param {(submit: () => void) => void} delay
 * @param {AbortSignal} signal Ends this.
 */
export function delaySubmit(form, delay, signal) {
  // The name may be taken by a field, by the page or by another widget.
  if (Object.hasOwn(form, "submit")) return;
  form.submit = () => delay(() => Object.getPrototypeOf(form).submit.call(form));
  signal.addEventListener("abort", () => Reflect.deleteProperty(form, "submit"));
}

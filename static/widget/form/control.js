import { create, detach, setAttributes } from "../dom.js";

/** The members that make an element a form control, and the hidden input that carries its value. */
export class FormControl extends HTMLElement {
  static formAssociated = true;

  type = this.localName;
  #internals = this.attachInternals();
  // Many scripts read real inputs, and overlook an element's own form value.
  #field = create("input", { type: "hidden" });
  #customMessage = "";
  #updateValidity = () => {};

  /** The default name is the input's alone, or a script that loops over `form.elements` would send the field twice. */
  get name() {
    return this.getAttribute("name") ?? "";
  }

  set name(name) {
    setAttributes(this, { name });
  }

  /** @returns {HTMLFormElement | null} */
  get form() {
    return this.#internals.form;
  }

  /** @param {string | null} form React assigns the attribute's value to a property of the same name. */
  set form(form) {
    setAttributes(this, { form });
  }

  get disabled() {
    return this.hasAttribute("disabled");
  }

  set disabled(disabled) {
    setAttributes(this, { disabled });
  }

  get optional() {
    return this.hasAttribute("optional");
  }

  set optional(optional) {
    setAttributes(this, { optional });
  }

  get labels() {
    return this.#internals.labels;
  }

  get validity() {
    return this.#internals.validity;
  }

  get validationMessage() {
    return this.#internals.validationMessage;
  }

  get willValidate() {
    return this.#internals.willValidate;
  }

  checkValidity() {
    return this.#internals.checkValidity();
  }

  reportValidity() {
    return this.#internals.reportValidity();
  }

  /** @param {string} message */
  setCustomValidity(message) {
    this.#customMessage = message;
    this.#updateValidity();
  }

  /**
   * Skips the hidden input. Hydration and DOM morphing walk the children from here, and would take an
   * input that the server did not send for a mistake.
   */
  get firstChild() {
    const child = super.firstChild;
    return child === this.#field ? child.nextSibling : child;
  }

  /**
   * Gives the form a control's value and validity. The method is static so that pages do not see it on the element.
   * @param {FormControl} control
   * @param {string} value
   * @param {string | false} missing The message, if the control lacks a value that it needs.
   * @param {HTMLElement} anchor Where the browser points that message.
   */
  static sync(control, value, missing, anchor) {
    const field = control.#field;
    setAttributes(field, { name: control.getAttribute("name") ?? "sudoku-captcha-response", value, form: control.getAttribute("form"), disabled: control.disabled });
    if (field.parentNode !== control) {
      // A clone of the element has a copy of the original's field, which must go.
      detach(control.querySelector(":scope>[type=hidden]"));
      control.prepend(field);
    }
    control.#updateValidity = () =>
      control.#internals.setValidity({ valueMissing: !!missing, customError: !!control.#customMessage }, control.#customMessage || missing || "", anchor);
    control.#updateValidity();
  }
}

import { controlsOf } from "../widget/form/scripted.js";
import { hiddenPart, isRendered } from "./visibility.js";

/** @import { SubmitMode } from "../widget/adapter.js" */
/** @import { WidgetConfig } from "./options.js" */
/** @import { Placement } from "./placement.js" */

const SUBMIT_BUTTONS = "button:not([type=button], [type=reset]), [type=submit], [type=image]";
const ANY_BUTTONS = "button, [type=submit], [type=image], [type=button], [role=button]";

/**
 * Decides what a widget does to its form. Whether the visitor can see the widget is known only when
 * the form is sent. So the element is `optional`, which keeps the form valid, and asks at each submit whether to hold it.
 *
 * | the widget           | a submit without an id                            |
 * |----------------------|---------------------------------------------------|
 * | is seen              | is held by the element                            |
 * | is unseen            | goes on, as with the vendor                       |
 * | is unseen, `needsId` | goes on after a silent pass or one in the dialog  |
 */
export class FormGuard {
  #placement;
  #pageCancelsClicks = false;

  /** @param {Placement} placement */
  constructor(placement) {
    this.#placement = placement;
  }

  get form() {
    return this.#placement.container?.closest("form") ?? null;
  }

  /** Whether the form has a button that is disabled, as it may be until the page has an id. */
  get isLocked() {
    return this.#submitButtons().some((button) => button.matches(":disabled, [aria-disabled=true]"));
  }

  /** Whether a press of the form's button gets as far as a submit. */
  get canSubmit() {
    return this.#submitButtons().some(isRendered) && !this.isLocked && !this.#pageCancelsClicks;
  }

  /**
   * What stands for the widget in the page's layout: the container, or the part that hides it. A hidden
   * part that has buttons is a closed dialog or a later step, which the visitor has yet to reach, and gives none.
   */
  get place() {
    const { container } = this.#placement;
    const part = container?.isConnected ? (hiddenPart(container) ?? container) : undefined;
    return part === container || !part?.querySelector(ANY_BUTTONS) ? part : undefined;
  }

  /**
   * @param {WidgetConfig} config
   * @param {HTMLElement | null} submitter
   * @returns {SubmitMode}
   */
  submitMode({ optional, needsId }, submitter) {
    if (optional) return;
    if (this.#placement.isSeen) return "hold";
    if (needsId && !this.#isInLaterStep(submitter)) return "open";
  }

  /** @param {Event} click One that the page has yet to handle, while the widget has no id. */
  onClick(click) {
    const path = click.composedPath();
    if (this.#submitButtons().some((button) => path.includes(button))) setTimeout(() => (this.#pageCancelsClicks ||= click.defaultPrevented));
  }

  #submitButtons() {
    return this.form ? controlsOf(this.form).filter((control) => control.matches(SUBMIT_BUTTONS)) : [];
  }

  /** @param {HTMLElement | null} submitter */
  #isInLaterStep(submitter) {
    const part = this.#placement.container && hiddenPart(this.#placement.container);
    return !!part?.querySelector(SUBMIT_BUTTONS) && !!submitter && !!(submitter.compareDocumentPosition(part) & Node.DOCUMENT_POSITION_FOLLOWING);
  }
}

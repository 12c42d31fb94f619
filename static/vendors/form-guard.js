import { swallow } from "../widget/dom.js";
import { hiddenPart, isRendered } from "./visibility.js";

/** @import { SudokuCaptchaElement } from "../types/index.js" */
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
  #element;
  #placement;
  #host;
  #signal;
  /** @type {Node | undefined} The shadow root that is listened to. */
  #shadowRoot;
  #sentId = "";
  /** @type {{submitter: HTMLElement | null} | undefined} The submit that waits for an id. */
  #waiting;
  /** An id that was obtained for the next submit, which therefore need not check it. */
  #freshId = "";
  #pageCancelsClicks = false;
  #isReviewDue = false;

  /**
   * @param {SudokuCaptchaElement} element
   * @param {Placement} placement
   * @param {{config: () => WidgetConfig, response: () => string, needsVisitor: () => boolean, obtainId: () => Promise<string>, onSent: () => void}} host
   * @param {AbortSignal} signal
   */
  constructor(element, placement, host, signal) {
    this.#element = element;
    this.#placement = placement;
    this.#host = host;
    this.#signal = signal;
    element.toggleAttribute("optional", true);
    this.#listenTo(window);
    addEventListener("click", (event) => this.#onClick(event), { capture: true, signal });
    for (const type of ["focusin", "input", "transitionend", "animationend", "resize"]) addEventListener(type, () => this.review(), { signal });
  }

  get form() {
    return this.#placement.container?.closest("form") ?? null;
  }

  /** Whether the form has a button that is disabled, as it may be until the page has an id. */
  get isLocked() {
    return this.#submitButtons().some((button) => button.matches(":disabled, [aria-disabled=true]"));
  }

  get leavesSubmitToElement() {
    return !this.#host.config().optional && this.#placement.isSeen;
  }

  /**
   * Repeats a submit that the element has held, unless the page's callback has sent the form by now.
   *
   * @param {HTMLElement | null} submitter
   */
  resumeSubmit(submitter) {
    const id = this.#host.response();
    if (id !== this.#sentId) this.#sendWithId(submitter, id);
  }

  /** After a short delay, gives the widget a row outside its hidden container, if the visitor is needed and no submit could open the dialog. */
  review() {
    this.#followIntoShadowRoot();
    if (this.#isReviewDue || !(this.#needsId || this.#placement.hasRow)) return;
    this.#isReviewDue = true;
    // The page may be about to show the container itself, and reading the layout at every change would slow it.
    setTimeout(() => {
      this.#isReviewDue = false;
      if (["idle", "expired", "error"].includes(this.#element.state)) this.#placement.setRow(this.#placeForRow());
    }, 200);
  }

  get #needsId() {
    return this.#host.config().needsId;
  }

  #placeForRow() {
    const { container, invisible, hasRow } = this.#placement;
    if (!this.#needsId || !container?.isConnected) return undefined;
    const part = hiddenPart(container) ?? (invisible ? container : undefined);
    // A hidden part that has buttons is a closed dialog or a later step, which the visitor has yet to reach.
    if (!part || (part !== container && part.querySelector(ANY_BUTTONS))) return undefined;
    const canSubmit = this.#submitButtons().some(isRendered) && !this.isLocked && !this.#pageCancelsClicks;
    // A row stays once it is there, so that the form does not jump as it is filled in.
    const mayPassAlone = this.#host.config().startsItself && !this.#host.needsVisitor();
    return hasRow || !(canSubmit || mayPassAlone) ? part : undefined;
  }

  #submitButtons() {
    return [...(this.form?.elements ?? [])].filter((control) => control.matches(SUBMIT_BUTTONS));
  }

  /** @param {EventTarget} target */
  #listenTo(target) {
    const options = { capture: true, signal: this.#signal };
    target.addEventListener("submit", (event) => event.target === this.form && this.#onSubmit(/** @type {SubmitEvent} */ (event)), options);
    // form.submit() fires only this.
    target.addEventListener("formdata", (event) => event.target === this.form && this.#onSent(), options);
  }

  /** A form's events do not leave its shadow root. */
  #followIntoShadowRoot() {
    const root = this.#placement.container?.getRootNode();
    if (root instanceof ShadowRoot && root !== this.#shadowRoot) this.#listenTo((this.#shadowRoot = root));
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    this.review();
    const path = event.composedPath();
    if (!this.#needsId || this.#element.value || !this.#submitButtons().some((button) => path.includes(button))) return;
    // A page that handles the click itself never gets as far as a submit.
    setTimeout(() => (this.#pageCancelsClicks ||= event.defaultPrevented));
  }

  /** @param {SubmitEvent} event */
  #onSubmit(event) {
    const id = this.#host.response();
    if (this.#host.config().optional || this.#placement.isSeen || event.submitter?.hasAttribute("formnovalidate")) return this.#onSent();
    const hasGoodId = id && (id !== this.#sentId || id === this.#freshId);
    if (hasGoodId || !this.#needsId || this.#isInLaterStep(event.submitter)) {
      this.#freshId = "";
      return this.#onSent();
    }

    if (!this.#isRefusedBySite()) return this.#hold(event);
    // The site's own validator speaks first. If it has no objection, the form still needs its id.
    /** @param {Event} last */
    const afterPage = (last) => last === event && !event.defaultPrevented && this.#hold(event);
    (this.#shadowRoot ?? window).addEventListener("submit", afterPage, { once: true, signal: this.#signal });
  }

  #onSent() {
    this.#sentId = this.#host.response();
    this.#host.onSent();
    // The page's callback may send the form itself.
    if (this.#sentId) this.#waiting = undefined;
  }

  /** @param {HTMLElement | null} submitter */
  #isInLaterStep(submitter) {
    const part = this.#placement.container && hiddenPart(this.#placement.container);
    return !!part?.querySelector(SUBMIT_BUTTONS) && !!submitter && !!(submitter.compareDocumentPosition(part) & Node.DOCUMENT_POSITION_FOLLOWING);
  }

  #isRefusedBySite() {
    const controls = /** @type {HTMLInputElement[]} */ ([...(this.form?.elements ?? [])]);
    if (controls.some((control) => control.willValidate && control.validity?.valid === false && isRendered(control))) return true;
    // jQuery Validate keeps its rules where the browser does not see them.
    return Reflect.get(window, "jQuery")?.data?.(this.form, "validator")?.checkForm?.() === false;
  }

  /** @param {SubmitEvent} event */
  #hold(event) {
    swallow(event);
    this.#sendWithId(event.submitter, this.#host.obtainId());
  }

  /**
   * Submits the form once the page has the id.
   *
   * @param {HTMLElement | null} submitter
   * @param {string | Promise<string>} comingId
   */
  async #sendWithId(submitter, comingId) {
    const waiting = (this.#waiting = { submitter });
    const id = await Promise.resolve(comingId).catch(() => "");
    // A framework that keeps the id in its state must render before its submit handler has it.
    if (!document.hidden) await new Promise(requestAnimationFrame);
    await new Promise((resolve) => setTimeout(resolve));
    if (this.#waiting !== waiting || !id || id !== this.#element.value) return;
    this.#freshId = id;
    const { form } = this;
    form?.requestSubmit(/** @type {HTMLButtonElement | null} */ (waiting.submitter)?.form === form ? waiting.submitter : null);
  }
}

import { setAttributes } from "../widget/dom.js";
import { Placement, isButton } from "./placement.js";
import { Session } from "./session.js";

/** @import { AdaptedElement } from "../widget/adapter.js" */
/** @import { WidgetConfig } from "./options.js" */

/** One widget in the container that a site gave to a vendor's `render`. */
export class VendorWidget {
  placement;
  session;
  #element = /** @type {AdaptedElement} */ (document.createElement("sudoku-captcha"));
  #listening = new AbortController();
  /** What the form was like when it was last looked at. */
  #lastForm = { form: /** @type {Element | null} */ (null), isLocked: false };

  /**
   * @param {string} id
   * @param {WidgetConfig} config
   */
  constructor(id, config) {
    const { signal } = this.#listening;
    this.#element.setAttribute("name", "");
    this.placement = new Placement(this.#element, id, () => this.session.close(), signal);
    this.session = new Session(this.#element, this.placement, config, signal);
  }

  /**
   * Puts the widget into a container, or gives it new options there. Its id stays if it still fits them.
   *
   * @param {HTMLElement} container
   * @param {WidgetConfig} given
   * @param {boolean} isImplicit
   */
  mount(container, given, isImplicit) {
    const { placement, session } = this;
    const before = session.config;
    const config = (session.config = { ...given, ...(isButton(container) && { invisible: true, needsId: false, startsItself: false }) });
    // The page may have put listeners or attributes on the fields.
    if (namesOf(before) === namesOf(config)) config.fields = before.fields;
    else for (const field of before.fields) field.remove();
    session.withoutCallbacks(() => {
      const attributes = { ...config.attributes, ...(config.startsItself && { auto: "load" }) };
      for (const [name, value] of Object.entries(attributes)) setAttributes(this.#element, { [name]: value || null });
    });
    Object.assign(placement, { fields: config.fields, invisible: config.invisible, isImplicit });
    session.fillFields();
    session.selfStart.request();

    const isNewPlace = container !== placement.container;
    if (isNewPlace) {
      this.#leaveContainer();
      placement.moveTo(container);
      if (isButton(container)) container.addEventListener("click", this.#onPress);
      session.onMoved();
    }
    this.repair(isNewPlace);
    // The page brings its callback only now, to a widget that was rendered from the markup and has passed.
    if (config.hasCallback && !before.hasCallback) session.repeatCallback();
  }

  /** Leaves the page, and keeps the id for the next container. */
  unmount() {
    this.#leaveContainer();
    this.placement.moveTo();
  }

  /** Restores the widget after the page has changed. */
  repair(hasMoved = false) {
    const cameBack = this.placement.repair() || hasMoved;
    if (!this.placement.isOnPage) return;
    const { config, guard, selfStart, response } = this.session;
    const before = this.#lastForm;
    const now = (this.#lastForm = { form: guard.form, isLocked: guard.isLocked });
    guard.review();
    selfStart.review();
    // A rewritten page that waits for its callback again would leave the visitor with a tick and no way on.
    const wasForgotten = (hasMoved && (!now.form || now.form !== before.form)) || (now.isLocked && !before.isLocked);
    if (cameBack && wasForgotten && response && config.hasCallback && (config.needsId || !config.invisible)) this.#element.reset();
  }

  remove() {
    this.#listening.abort();
    this.unmount();
    this.session.abortExecution();
  }

  #leaveContainer() {
    this.placement.container?.removeEventListener("click", this.#onPress);
  }

  /** @param {MouseEvent} event */
  #onPress = (event) => {
    event.preventDefault();
    // The second half of a double click would send the id again.
    if (event.detail < 2) this.session.execute().catch(() => {});
  };
}

/** @param {WidgetConfig} config */
const namesOf = ({ fields }) => fields.map(({ name }) => name).join();

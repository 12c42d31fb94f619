import { detach, setAttributes } from "../widget/dom.js";
import { Placement, isButton } from "./placement.js";
import { Session } from "./session.js";

/** @import { AdaptedElement } from "../widget/adapter.js" */
/** @import { WidgetConfig } from "./options.js" */

/** One widget in the container that a site gave to a vendor's `render`. */
export class VendorWidget {
  placement;
  session;
  #element = /** @type {AdaptedElement} */ (document.createElement("sudoku-captcha"));
  /** What the form was like when it was last looked at. */
  #lastForm = { form: /** @type {Element | null} */ (null), isLocked: false };

  /**
   * @param {string} id
   * @param {WidgetConfig} config
   * @param {(root: Node) => void} onConnected called when the element is put into a document or a shadow root
   */
  constructor(id, config, onConnected) {
    const element = setAttributes(this.#element, { name: "", optional: "" });
    this.placement = new Placement(element, id, () => this.session.close());
    element.adapter = this.session = new Session(element, this.placement, config, onConnected);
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
    else for (const field of before.fields) detach(field);
    session.withoutCallbacks(() => {
      const attributes = { ...config.attributes, ...(config.startsItself && { auto: true }) };
      for (const [name, value] of Object.entries(attributes)) setAttributes(this.#element, { [name]: value || null });
    });
    Object.assign(placement, { fields: config.fields, isImplicit });
    session.fillFields();

    const isNewPlace = container !== placement.container;
    if (isNewPlace) session.onMoved();
    session.updateVisibility();
    if (isNewPlace) {
      this.#leaveContainer();
      placement.moveTo(container);
      if (isButton(container)) container.addEventListener("click", this.#onPress);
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
    const { config, guard, response } = this.session;
    const before = this.#lastForm;
    const now = (this.#lastForm = { form: guard.form, isLocked: guard.isLocked });
    this.session.review();
    // A rewritten page that waits for its callback again would leave the visitor with a tick and no way on.
    const wasForgotten = (hasMoved && (!now.form || now.form !== before.form)) || (now.isLocked && !before.isLocked);
    if (cameBack && wasForgotten && response && config.hasCallback && (config.needsId || !config.invisible)) this.#element.reset();
  }

  remove() {
    this.unmount();
    this.session.withoutCallbacks(() => this.#element.reset());
  }

  #leaveContainer() {
    this.placement.container?.removeEventListener("click", this.#onPress);
  }

  /** @param {MouseEvent} event */
  #onPress = (event) => {
    event.preventDefault();
    this.session.execute().catch(() => {});
  };
}

/** @param {WidgetConfig} config */
const namesOf = ({ fields }) => fields.map(({ name }) => name).join();

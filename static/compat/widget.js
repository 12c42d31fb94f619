import { Modal } from "./modal.js";

/** @import { SudokuCaptchaElement, SudokuCaptchaEventMap } from "../types/index.js" */

/**
 * A vendor's options, translated into a form that is the same for all vendors.
 *
 * @typedef {object} WidgetConfig
 * @property {Record<string, string | undefined>} attributes of the element
 * @property {boolean} invisible show nothing until executed
 * @property {HTMLInputElement[] | HTMLTextAreaElement[]} fields hold the id for the form
 * @property {(id: string) => void} onVerified
 * @property {() => void} onExpired
 * @property {(code: string) => void} onError
 * @property {() => void} [onOpened]
 * @property {() => void} [onDismissed] the visitor closed the puzzle
 * @property {() => void} [onTimedOut] the puzzle expired unsolved
 */

const AT_REST = ["idle", "verified", "expired", "error"];

/** One widget in the container that a site gave to a vendor's `render`. */
export class VendorWidget {
  #element = /** @type {SudokuCaptchaElement} */ (document.createElement("sudoku-captcha"));
  #root = document.createElement("div");
  #listening = new AbortController();
  #resetting = false;
  /** @type {Modal | undefined} */
  #modal;
  /** Whether the last id expired, with no new one since. */
  expired = false;

  /**
   * @param {HTMLElement} container
   * @param {WidgetConfig} config
   */
  constructor(container, config) {
    this.container = container;
    const element = this.#element;
    const isButton = container.matches("button, input");

    element.setAttribute("name", "");
    for (const [name, value] of Object.entries(config.attributes)) {
      if (value) element.setAttribute(name, value);
    }
    this.#root.append(...config.fields);
    this.#relayEvents(config);

    if (config.invisible || isButton) {
      element.setAttribute("open", "manual");
      this.#modal = new Modal(element, () => this.close());
      this.#root.hidden = true;
    } else {
      this.#root.append(element);
      // Sites often fix the container's height to that of the vendor's checkbox, but our puzzle opens inside it.
      container.style.minHeight ||= "min-content";
    }

    if (isButton) this.#bindTo(container);
    else container.append(this.#root);
  }

  get response() {
    return this.#element.value;
  }

  /** False once the page has emptied the container itself. */
  get isMounted() {
    return this.#root.parentNode !== null;
  }

  /** @returns {Promise<string>} the id; rejects as the element's `execute` does */
  execute() {
    // Sites execute an invisible widget once per request, so an id from before is already spent.
    if (this.#modal && this.response) this.reset();
    this.#modal?.show();
    return this.#element.execute();
  }

  reset() {
    this.expired = false;
    // Wrappers reset on every error, which would wipe the message before the visitor has read it.
    if (this.#element.state === "error") return;
    this.#resetting = true;
    this.#element.reset();
    this.#resetting = false;
  }

  /** Closes an open puzzle, and leaves a solved one as it is. */
  close() {
    this.#modal?.hide();
    if (!this.response) this.#element.reset();
  }

  remove() {
    this.#listening.abort();
    this.#root.remove();
    this.#modal?.remove();
  }

  /** @param {HTMLElement} button */
  #bindTo(button) {
    button.before(this.#root);
    const press = (/** @type {Event} */ event) => {
      event.preventDefault();
      // The button may have had no parent when it was rendered.
      button.before(this.#root);
      this.execute().catch(() => {});
    };
    button.addEventListener("click", press, { signal: this.#listening.signal });
  }

  /** @param {WidgetConfig} config */
  #relayEvents(config) {
    const fill = () => config.fields.forEach((field) => (field.value = this.response));
    this.#on("input", fill);
    this.#on("change", fill);
    this.#on("error", ({ detail }) => config.onError(detail.code));
    this.#on("verified", ({ detail }) => {
      this.expired = false;
      this.#modal?.hide();
      config.onVerified(detail.id);
    });
    this.#on("expired", () => {
      this.expired = true;
      config.onExpired();
    });
    this.#on("statechange", ({ detail: { state, previous } }) => {
      if (state === "idle") this.#modal?.hide();
      if (AT_REST.includes(previous)) {
        if (!AT_REST.includes(state)) config.onOpened?.();
      } else if (state === "expired") config.onTimedOut?.();
      else if (state === "idle" && !this.#resetting) config.onDismissed?.();
    });
  }

  /**
   * Listens, and stops the event from bubbling: Vue would pass it to a wrapper's listener of the same name.
   *
   * @template {keyof SudokuCaptchaEventMap} Type
   * @param {Type} type
   * @param {(event: SudokuCaptchaEventMap[Type]) => void} listener
   */
  #on(type, listener) {
    const options = { signal: this.#listening.signal };
    this.#element.addEventListener(type, (event) => event.stopPropagation(), options);
    this.#element.addEventListener(type, listener, options);
  }
}

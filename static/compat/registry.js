import { optionsFor } from "./options.js";
import { VendorWidget } from "./widget.js";

/** @import { Options } from "./options.js" */
/** @import { WidgetConfig } from "./widget.js" */

/** @typedef {HTMLElement | string} Container an element, its id, or a selector */
/** @typedef {Container | number | null | undefined} Target a widget id or a container; none means the first widget */

/**
 * One vendor's widgets on the page.
 *
 * @template {string | number} Id
 */
export class Registry {
  /** @type {Map<Id, VendorWidget>} */
  #widgets = new Map();
  #count = 0;
  #idFor;
  #configFor;

  /**
   * @param {(count: number) => Id} idFor
   * @param {(options: Options, id: Id) => WidgetConfig} configFor
   */
  constructor(idFor, configFor) {
    this.#idFor = idFor;
    this.#configFor = configFor;
  }

  /**
   * Rendering into the same container again returns the id of its existing widget.
   *
   * @param {Container} target
   * @param {Options} [options]
   * @returns {Id}
   */
  render = (target, options) => {
    const container = containerFor(target);
    if (!container) throw new Error(`sudoku-captcha: there is no container "${target}" to render into.`);

    const existing = this.idOf(container);
    if (existing !== undefined && this.find(container)?.isMounted) return existing;
    this.remove(container);

    const id = this.#idFor(this.#count++);
    this.#widgets.set(id, new VendorWidget(container, this.#configFor(optionsFor(container, options), id)));
    return id;
  };

  /** @param {Target} [target] */
  getResponse = (target) => this.find(target)?.response ?? "";

  /** @param {Target} [target] */
  reset = (target) => this.find(target)?.reset();

  /** @param {Target} [target] */
  remove = (target) => {
    const id = this.idOf(target);
    if (id === undefined) return;
    this.#widgets.get(id)?.remove();
    this.#widgets.delete(id);
  };

  /**
   * @param {Target} [target]
   * @returns {Promise<string>}
   */
  execute(target) {
    const widget = this.find(target);
    if (!widget) throw new Error(`sudoku-captcha: there is no widget "${target ?? ""}" to execute. Render one first.`);
    return widget.execute();
  }

  /** @param {Target} [target] */
  find(target) {
    const id = this.idOf(target);
    return id === undefined ? undefined : this.#widgets.get(id);
  }

  /** @param {Target} [target] */
  idOf(target) {
    const all = [...this.#widgets];
    if (target === undefined || target === null) {
      // Prefer one that is still on the page: single-page applications often drop a container without `remove`.
      return (all.find(([, widget]) => widget.container.isConnected) ?? all[0])?.[0];
    }
    const byId = all.find(([id]) => String(id) === String(target));
    const container = byId || typeof target === "number" ? null : containerFor(target);
    return (byId ?? all.find(([, widget]) => widget.container === container))?.[0];
  }
}

/**
 * @param {Container} target
 * @returns {HTMLElement | null}
 */
function containerFor(target) {
  if (typeof target !== "string") return target;
  try {
    return document.getElementById(target) ?? document.querySelector(target);
  } catch {
    return null; // Neither an id nor a selector.
  }
}

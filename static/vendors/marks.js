// Tells our nodes from copies of them, such as those in a page that Turbo or htmx has restored.

export const MARK = "data-sudoku-captcha";

/** @type {WeakSet<Element>} Our nodes, and the containers that have a widget. Every adapter on the page shares it. */
export const inUse = (/** @type {any} */ (window)[Symbol.for("sudoku-captcha.inUse")] ??= new WeakSet());

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [widgetId] the widget that is to replace a copy
 */
export function createMarked(tag, widgetId = "") {
  const element = document.createElement(tag);
  element.setAttribute(MARK, widgetId);
  inUse.add(element);
  return element;
}

/**
 * False once a morph has made the node into one of the page's own.
 *
 * @param {Element} element
 */
export const isMarked = (element) => element.hasAttribute(MARK);

export const findCopies = () =>
  [...document.querySelectorAll(`[${MARK}]`)]
    .filter((element) => !inUse.has(element))
    .map((copy) => ({ copy, widgetId: copy.getAttribute(MARK) }));

// Builds elements without parsing HTML, so no text can become markup and no Trusted Types policy is needed.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */
/** @typedef {(type: string, listener: (event: any) => unknown, target?: EventTarget) => void} Listen */

/**
 * Sets attributes. `false`, `null` and `undefined` remove one.
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) element.removeAttribute(name);
    else if (element.getAttribute(name) !== `${value}`) element.setAttribute(name, `${value}`);
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function create(tag, attributes = {}, ...children) {
  const element = setAttributes(document.createElement(tag), attributes);
  element.append(...children);
  return element;
}

/**
 * @param {Attributes} attributes
 * @param {(event: MouseEvent) => void} onclick
 * @param {Node[]} children
 */
export const button = (attributes, onclick, ...children) =>
  // Without a tabindex, Safari neither focuses a clicked button nor tabs to it.
  Object.assign(create("button", { tabindex: 0, ...attributes }, ...children), { onclick });

/**
 * Sets the text, or hides the element if there is none. The same text is not set twice, since a
 * screen reader would repeat it.
 * @param {HTMLElement} element
 * @param {string | false | null | undefined} text
 */
export function setText(element, text) {
  element.hidden = !text;
  if (element.textContent !== (text || "")) element.textContent = text || "";
}

// Libraries such as Prototype and MooTools replace built-in methods, so `detach`, `toJson` and `times` do without those.

/** @param {Node | null | undefined} node */
export const detach = (node) => node?.parentNode?.removeChild(node);

/** @param {unknown} value Plain data, whose `toJSON` methods are ignored. */
export const toJson = (value) =>
  JSON.stringify(value, function (key) {
    return this[key];
  });

/** @param {Event} event Neither the browser nor any later listener acts on it. */
export function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** @param {string} d A stroked path on a 24×24 grid. */
export function icon(d) {
  /** @param {string} tag */
  const shape = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = setAttributes(shape("svg"), { viewBox: "0 0 24 24", "aria-hidden": true });
  svg.append(setAttributes(shape("path"), { d }));
  return svg;
}

export const TICK = "m5 13 5 5 9-11";

/**
 * @template T
 * @param {number} length
 * @param {(index: number) => T} make
 */
export const times = (length, make) => [...Array(length).keys()].map((index) => make(index));

/**
 * Shrinks a box's text until it fits, so that the box can keep its height in every language. The smallest size
 * is 12 px, where the usual one is 14. If that does not fit, the box grows.
 * @param {HTMLElement} box Its children take their size from `--text-scale`.
 * @returns {true | undefined} Whether it fits.
 */
export function fitText(box) {
  box.style.height = "";
  for (let percent = 100; percent >= 86; percent -= 7) {
    box.style.setProperty("--text-scale", `${percent}%`);
    if (box.scrollHeight <= box.clientHeight) return true;
  }
  box.style.height = "auto";
}

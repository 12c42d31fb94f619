/**
 * The parent, also across the edge of a shadow root.
 *
 * @param {Element} element
 * @returns {HTMLElement | null}
 */
export const parentOf = (element) => /** @type {any} */ (element.assignedSlot ?? element.parentElement ?? /** @type {any} */ (element.parentNode)?.host ?? null);

/**
 * Whether the element has a box. One under `display: none` or in a closed `<details>` has none.
 *
 * @param {Element} element
 */
export const isRendered = (element) => element.checkVisibility?.() ?? element.getClientRects().length > 0;

/**
 * The outermost of an element and its ancestors that keeps it from the visitor, if any does.
 * Being scrolled out of view does not count.
 *
 * @param {HTMLElement} element
 */
export function hiddenPart(element) {
  let part;
  // A descendant can undo `visibility: hidden`, and a fixed one is neither clipped nor moved by its ancestors.
  let isInvisible = true;
  let isFixed = false;
  for (let node = /** @type {HTMLElement | null} */ (element); node && node !== element.ownerDocument.body; node = parentOf(node)) {
    const style = getComputedStyle(node);
    if (style.display === "contents") continue;
    isInvisible &&= style.visibility !== "visible";
    if (isInvisible || !isRendered(node) || node.hasAttribute("inert") || style.opacity === "0") part = node;
    else if (!isFixed && (isCollapsed(node, style) || isOffScreen(node))) part = node;
    isFixed ||= style.position === "fixed";
  }
  return part;
}

/**
 * Whether the element's place is in the window. For a hidden element, that is its parent's.
 *
 * @param {HTMLElement} element
 */
export function isInView(element) {
  const { hidden, defaultView } = element.ownerDocument;
  const { top, bottom } = ((hiddenPart(element) && parentOf(element)) || element).getBoundingClientRect();
  return !hidden && bottom >= 0 && top <= (defaultView?.innerHeight ?? -1);
}

/**
 * @param {HTMLElement} element
 * @param {CSSStyleDeclaration} style
 */
function isCollapsed(element, style) {
  const { width, height } = element.getBoundingClientRect();
  return (style.overflow !== "visible" || style.transform !== "none") && Math.min(width, height) <= 1;
}

/** @param {HTMLElement} element */
function isOffScreen(element) {
  const { left, right } = element.getBoundingClientRect();
  return right < 0 || left >= (element.ownerDocument.defaultView?.innerWidth ?? 0) || element.offsetTop + element.offsetHeight < 0;
}

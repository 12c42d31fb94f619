// A site's modal listens on the document, ahead of us, and may close on our clicks or Escape, cancel
// them, or keep Tab and scrolling to itself. So these listen on the window, and keep such events from the page.

import { swallow } from "../widget/dom.js";

/** @import { Listen } from "../widget/dom.js" */

const RELAYED = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "keydown", "keyup", "focusin", "focusout"];
const SCROLLING = ["touchstart", "touchmove", "touchend", "wheel"];

/**
 * Keeps from the page an Escape that the element or the dialog has a use for, until the key is released.
 *
 * @param {HTMLElement} element
 * @param {HTMLDialogElement} dialog
 * @param {() => void} dismiss called on an Escape in the dialog that the element has no use for
 * @param {Listen} listen
 */
export function shieldEscape(element, dialog, dismiss, listen) {
  let isOurs = false;

  /** @param {KeyboardEvent} event */
  function intercept(event) {
    if (event.key !== "Escape") return;
    if (event.type === "keydown" && !event.repeat) {
      const path = event.composedPath();
      const isUsed = path.indexOf(element) > 0 && !relay(event);
      isOurs = isUsed || dialog.open;
      if (isOurs && !isUsed) dismiss();
    }
    // Left to the browser, it would also close the site's own <dialog>.
    if (isOurs) swallow(event);
  }

  for (const type of ["keydown", "keyup"]) listen(type, intercept);
}

/**
 * Keeps all of an open dialog's events from the page.
 *
 * @param {HTMLElement} element
 * @param {HTMLDialogElement} dialog
 * @param {Listen} listen
 */
export function shieldDialog(element, dialog, listen) {
  let hadLastClick = false;

  /** @param {Event} event */
  function intercept(event) {
    const path = event.composedPath();
    // The first half of a double click may have closed the dialog.
    if (/** @type {UIEvent} */ (event).detail > 1 && hadLastClick && !dialog.open) return swallow(event);
    if (event.type === "click") hadLastClick = path.includes(dialog);
    // Every key counts, because keys go to the body once the focused control has been removed.
    if (!dialog.open || !("key" in event || path.includes(dialog))) return;
    event.stopImmediatePropagation();
    if (SCROLLING.includes(event.type)) return;

    if (path.indexOf(element) > 0) {
      // The copy of a click follows a link by itself.
      if (!relay(event) || event.type === "click") event.preventDefault();
    } else if (event.type === "mousedown") {
      // A click beside the content would take the focus out of the puzzle.
      event.preventDefault();
    }
  }

  for (const type of [...RELAYED, ...SCROLLING]) listen(type, intercept);
}

/**
 * Sends an event's target a copy that stays within its shadow root.
 *
 * @param {Event} event
 * @returns {boolean} false if a listener has cancelled the copy
 */
function relay(event) {
  const init = new Proxy(event, { get: (_, name) => name !== "composed" && Reflect.get(event, name) });
  return event.composedPath()[0].dispatchEvent(Reflect.construct(event.constructor, [event.type, init]));
}

// A site's modal listens on the document, ahead of us, and may close on our clicks or Escape, cancel
// them, or keep Tab and scrolling to itself. So the page gets none of the dialog's events.

const RELAYED = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "keydown", "keyup", "focusin", "focusout"];
const SCROLLING = ["touchstart", "touchmove", "touchend", "wheel"];

/**
 * @param {HTMLDialogElement} dialog
 * @param {() => void} onEscape called on an Escape that the dialog's content has no use for
 * @param {AbortSignal} signal
 */
export function shield(dialog, onEscape, signal) {
  // The press that closes the dialog may outlast it: a key repeats and is released, and a click is doubled.
  let isEscapeDown = false;
  let hadLastClick = false;

  /** @param {Event} event */
  function intercept(event) {
    const { key, repeat } = /** @type {KeyboardEvent} */ (event);
    const path = event.composedPath();
    const isSecondClick = /** @type {UIEvent} */ (event).detail > 1 && hadLastClick && !dialog.open;
    const isSamePress = isSecondClick || (key === "Escape" && isEscapeDown && (repeat || event.type === "keyup"));
    if (event.type === "click" && !isSecondClick) hadLastClick = path.includes(dialog);
    // A key goes to the body when the focused control has gone.
    if (!isSamePress && !(dialog.open && (key || path.includes(dialog)))) return;
    event.stopImmediatePropagation();
    if (key === "Escape") isEscapeDown = event.type === "keydown";
    if (isSamePress) return event.preventDefault();
    if (SCROLLING.includes(event.type)) return;

    const target = /** @type {Node} */ (path[0]);
    const isInContent = path.slice(0, path.indexOf(dialog) + 1).some((node) => node instanceof ShadowRoot);
    if (isInContent) relay(event, target);
    // A click beside the content would take the focus out of the puzzle.
    else if (event.type === "mousedown") event.preventDefault();

    if (key === "Escape" && isEscapeDown && !event.defaultPrevented) {
      // Left to the browser, it may close the site's own <dialog> along with ours.
      event.preventDefault();
      onEscape();
    }
  }

  for (const type of RELAYED) addEventListener(type, intercept, { capture: true, signal });
  for (const type of SCROLLING) addEventListener(type, intercept, { capture: true, passive: true, signal });
}

/**
 * Sends the target a copy of the event that stays within its shadow root.
 *
 * @param {Event} event
 * @param {Node} target
 */
function relay(event, target) {
  const init = new Proxy(event, { get: (_, name) => name !== "composed" && Reflect.get(event, name) });
  const isAllowed = target.dispatchEvent(Reflect.construct(event.constructor, [event.type, init]));
  // The copy of a click follows a link by itself.
  if (!isAllowed || event.type === "click") event.preventDefault();
}

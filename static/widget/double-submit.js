/** Two presses this close together are a double click, also where `detail` does not say so. */
const DOUBLE_CLICK_MS = 500;
/** A page cannot learn that its navigation was cancelled, so after this long its button works again. */
const NAVIGATION_MS = 10_000;

/**
 * Swallows a second press of the button that has just sent the id. The id is good once, so the
 * visitor would see the second request's refusal in place of the first one's success.
 * @param {Node} root
 * @param {() => HTMLFormElement | null} form
 * @param {() => string} id
 * @param {AddEventListenerOptions} options
 */
export function preventDoubleSubmit(root, form, id, options) {
  /** @type {{ event: SubmitEvent, id: string } | undefined} */
  let sent;
  const forget = () => (sent = undefined);
  addEventListener("pageshow", forget, options);
  root.addEventListener("input", forget, options);
  root.addEventListener("submit", (event) => {
    if (event.target === form() && id()) sent = { event: /** @type {SubmitEvent} */ (event), id: id() };
  }, options);
  root.addEventListener("click", (click) => {
    // A script's own click is deliberate, as when it submits again after a check of its own.
    if (sent?.id !== id() || !click.isTrusted || !click.composedPath().includes(/** @type {EventTarget} */ (sent.event.submitter))) return;
    const limit = sent.event.defaultPrevented ? DOUBLE_CLICK_MS : NAVIGATION_MS;
    if (/** @type {MouseEvent} */ (click).detail < 2 && click.timeStamp - sent.event.timeStamp > limit) return;
    click.preventDefault();
    click.stopImmediatePropagation();
  }, options);
}

/** @import { Flow } from "../flow.js" */
/** @import { Listen } from "../dom.js" */
/** @import { FormControl } from "./control.js" */
import { swallow } from "../dom.js";

/** Two presses this close together are a double click, also where `detail` does not say so. */
const DOUBLE_CLICK_MS = 500;
/** A page cannot learn that its navigation was cancelled, so after this long its button works again. */
const NAVIGATION_MS = 10_000;

/**
 * Notices when the page sends the id, and keeps the visitor from sending it again after it is spent.
 * They would see the second request's refusal in place of the first one's success.
 * @param {FormControl} element
 * @param {Flow} flow
 * @param {Listen} listen
 * @param {(event: SubmitEvent) => boolean} holdResend Holds a submit until the id is confirmed, if it may.
 */
export function guardResend(element, flow, listen, holdResend) {
  let sentId = "";
  /** @type {SubmitEvent | undefined} */
  let lastSubmit;
  /** Whether the visitor has clicked or typed since the id was sent. If not, a second submit comes from a script, and passes. */
  let pressed = false;
  /** True after a click that sent the id, and after one in the widget, which may have closed under the pointer. */
  let ignoresSecondClick = false;

  /** A page that is being replaced keeps its tick, or a second press would get a new id and send the form again. */
  const watch = () => flow.watchId(!lastSubmit || lastSubmit.eventPhase || lastSubmit.defaultPrevented ? undefined : NAVIGATION_MS);

  function onSent() {
    ignoresSecondClick ||= sentId !== flow.id;
    sentId = flow.id;
    pressed = false;
    watch();
  }

  listen("keydown", ({ isTrusted }) => (pressed ||= isTrusted));
  listen("click", (click) => {
    if (!click.isTrusted) return;
    const isInside = click.composedPath().includes(element);
    if (click.detail > 1 && ignoresSecondClick && !isInside) return swallow(click);
    ignoresSecondClick = isInside;
    pressed = true;
    // Any button's or link's script may read the id and send it.
    if (click.target.closest("a,button,input")) watch();
  });
  listen("input", () => (lastSubmit = undefined));
  // form.submit() fires `formdata`, but not `submit`.
  listen("formdata", ({ target }) => target === element.form && flow.id && onSent());
  listen("submit", (event) => {
    if (event.target !== element.form || !flow.id) return;
    if (pressed && sentId === flow.id) {
      pressed = false;
      const limit = lastSubmit?.defaultPrevented ? DOUBLE_CLICK_MS : NAVIGATION_MS;
      const isRepeat = lastSubmit && lastSubmit.submitter === event.submitter && event.timeStamp - lastSubmit.timeStamp < limit;
      if (isRepeat || holdResend(event)) return swallow(event);
    }
    lastSubmit = event;
    onSent();
  });
  // The visitor is back, from another tab or by the Back button.
  listen("visibilitychange", () => {
    if (document.hidden) return;
    lastSubmit = undefined;
    flow.confirmId();
  }, document);
}

/** @import { CommonProps } from "../types/component.js" */
import { isDefined } from "./loader.js";

/** The translations come from the service, so without it there are only these and the site's own `strings`. */
const ENGLISH = { loading: "Loading…", unavailable: "The verification service is not responding.", retry: "Try again" };

/** @param {Event} click Enter in a field also clicks the form's button. */
const controlOf = ({ target }) => /** @type {Element} */ (target).closest?.("a,button,input[type=submit],input[type=button],[role=button]") ?? undefined;

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Stands in for the widget until its script has run: it keeps the widget's space, holds its form, and explains a
 * failure to load. It is added after hydration, inside an element that the framework takes to be empty.
 * @param {HTMLElement} element
 * @param {() => CommonProps} props
 * @param {() => void} load Starts another try, unless one is under way.
 */
export function createPlaceholder(element, props, load) {
  const box = Object.assign(document.createElement("div"), { className: "sudoku-captcha-placeholder" });
  const message = document.createElement("div");
  const retry = Object.assign(document.createElement("button"), { type: "button", hidden: true, onclick: ask });
  message.setAttribute("role", "alert");
  box.append(message, retry);
  if (!props().open) box.style.minHeight = "56px";
  element.append(box);

  const root = /** @type {Document} */ (element.getRootNode());
  root.addEventListener("submit", hold, true);
  root.addEventListener("click", notePress, true);
  root.addEventListener("input", forgetPress, true);
  window.addEventListener("online", load);

  /** @type {SubmitEvent | undefined} The submit that waits for the script. */
  let held;
  /** A widget with `open` shows nothing until it is needed, and neither does this. */
  let isNeeded = false;
  /** @type {Element | undefined} What the visitor pressed last, until they change a field. */
  let pressed;

  /** @param {keyof typeof ENGLISH} key */
  const text = (key) => props().strings?.[key] ?? ENGLISH[key];

  /** Loads the script for somebody who is waiting for it. */
  function ask() {
    isNeeded = true;
    message.textContent = text("loading");
    load();
  }

  /** @param {SubmitEvent} event */
  function hold(event) {
    const { form, optional, disabled, open } = props();
    const isExempt = optional || disabled || open === "manual" || element.closest("fieldset:disabled") || event.submitter?.hasAttribute("formnovalidate");
    if (isExempt || event.target !== (form ? root.getElementById(form) : element.closest("form"))) return;
    swallow(event);
    held = event;
    ask();
    // In a closed dialog or a hidden tab the message could not be seen, so it moves to the button.
    if (!box.getClientRects().length) event.submitter?.after(box);
  }

  /** @param {Event} click */
  function notePress(click) {
    pressed = controlOf(click);
  }

  function forgetPress() {
    pressed = undefined;
  }

  function remove() {
    box.remove();
    root.removeEventListener("submit", hold, true);
    root.removeEventListener("click", notePress, true);
    root.removeEventListener("input", forgetPress, true);
    window.removeEventListener("online", load);
  }

  return {
    ask,
    remove,

    /**
     * Ignores the control that was just pressed until `execution` settles. The widget does so itself, but only for a
     * press that it has seen, and a second call would send the form again with the same id.
     * @param {Promise<unknown>} execution
     */
    ignoreRepeats(execution) {
      const control = pressed;
      /** @param {MouseEvent} click The message may have moved another control under the second half of a double click. */
      const ignore = (click) => control && (controlOf(click) === control || (click.detail > 1 && !isDefined())) && swallow(click);
      const stop = () => root.removeEventListener("click", ignore, true);
      root.addEventListener("click", ignore, true);
      execution.then(stop, stop);
    },

    showFailure() {
      if (props().open && !isNeeded) return;
      message.textContent = text("unavailable");
      retry.textContent = text("retry");
      retry.hidden = false;
      if (held) retry.focus();
      held = undefined;
    },

    /** Gives the widget the focus and the submit that were waiting for it. */
    handOver() {
      const hadFocus = box.contains(root.activeElement);
      remove();
      if (hadFocus) element.focus();
      if (!held) return;
      const form = /** @type {HTMLFormElement} */ (held.target);
      const submitter = /** @type {HTMLButtonElement | null} */ (held.submitter);
      form.requestSubmit(submitter?.form === form ? submitter : null);
    },
  };
}

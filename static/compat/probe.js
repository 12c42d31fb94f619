// The element tries for a silent pass by itself, and has no members with which to steer that. So these two
// functions depend on how it works inside.

/** @import { SudokuCaptchaElement } from "../types/index.js" */

/**
 * Lets the element try only while `isAllowed` says so, or while it may hold a submit. It checks `willValidate` before each try.
 *
 * @param {SudokuCaptchaElement} element
 * @param {() => boolean} isAllowed
 */
export function restrictProbes(element, isAllowed) {
  Object.defineProperty(element, "willValidate", {
    get: () => (!element.optional || isAllowed()) && Reflect.get(Object.getPrototypeOf(element), "willValidate", element),
  });
}

/**
 * Makes the element try now, as it does when it enters the page. It fires no event if the service declines, so
 * this watches `fetch` for the one microtask in which the request is made.
 *
 * @param {SudokuCaptchaElement} element
 * @returns {Promise<boolean | undefined>} whether the service agreed, or undefined if the element saw no reason to ask
 */
export async function probe(element) {
  const original = fetch;
  /** @type {Promise<Response> | undefined} */
  let reply;
  /** @type {typeof fetch} */
  const watched = (url, options) => (`${url}`.endsWith("/challenge") ? (reply = original(url, options)) : original(url, options));
  // Microtasks run in order, so the element's comes between these two.
  queueMicrotask(() => Reflect.set(window, "fetch", watched));
  /** @type {any} */ (element).connectedCallback();
  await Promise.resolve();
  Reflect.set(window, "fetch", original);
  return reply?.then(({ ok }) => ok, () => false);
}

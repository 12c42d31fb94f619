import { invoke, query } from "./options.js";

const REGISTRY = Symbol.for("sudoku-captcha.registry");

/** @typedef {{renderAll: (containers: string) => void, knows: (target: any) => boolean}} Widgets */

/**
 * Calls back after the script's load event, which wrapper libraries expect, and after the page is
 * parsed, which inline callbacks expect.
 *
 * @param {unknown} callback
 */
export function ready(callback) {
  const later = () => setTimeout(() => invoke(callback));
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", later);
  else later();
}

/**
 * The object that the page or another script has under a global name, or else a new one. An element with that id is replaced.
 *
 * @param {string} name
 * @returns {Record<string | symbol, any>}
 */
function globalObject(name) {
  const found = Reflect.get(window, name);
  if (Object.prototype.toString.call(found) !== "[object Object]") Reflect.set(window, name, {});
  return Reflect.get(window, name);
}

/**
 * Puts one of our methods on a global that the vendor's own script may use too, before or after us, as for
 * reCAPTCHA v3. That script's method gets the calls that name none of our widgets.
 *
 * @param {Record<string, any>} global
 * @param {string} name
 * @param {(...values: any[]) => unknown} ours
 * @param {Widgets} widgets
 */
function share(global, name, ours, widgets) {
  /** @param {unknown} theirs */
  const beside = (theirs) =>
    typeof theirs !== "function" || name === "render" || name === "ready" ? ours : (/** @type {any[]} */ ...values) => (widgets.knows(values[0]) ? ours : theirs).apply(global, values);
  let method = beside(global[name]);
  let wasJustRead = false;
  Object.defineProperty(global, name, {
    configurable: true,
    enumerable: true,
    get() {
      wasJustRead = true;
      queueMicrotask(() => (wasJustRead = false));
      return method;
    },
    // A script that reads a method and then replaces it is wrapping ours.
    set(value) {
      method = wasJustRead ? value : beside(value);
    },
  });
}

/**
 * Defines the global unless an earlier copy of this script has, and does what the script's query asks:
 * renders the containers, then calls `onload`.
 *
 * @param {string} name
 * @param {Record<string, (...values: any[]) => unknown>} api
 * @param {Widgets} widgets
 * @param {string} containers a selector
 * @param {boolean} asRecaptcha whether to stand in for reCAPTCHA's global too, unless the page has that
 */
export function install(name, api, widgets, containers, asRecaptcha = false) {
  const global = globalObject(name);
  if (!global[REGISTRY]) {
    Object.defineProperty(global, REGISTRY, { value: widgets });
    for (const [method, ours] of Object.entries(api)) share(global, method, ours, widgets);
  }
  if (asRecaptcha && !globalObject("grecaptcha").render) Object.assign(globalObject("grecaptcha"), global);
  if (query.get("render") !== "explicit") ready(() => global[REGISTRY].renderAll(containers));
  const onload = query.get("onload");
  if (onload) ready(() => callOnload(onload));
}

/**
 * A deferred bundle may define the function after this script has run, so this keeps looking for a minute.
 *
 * @param {string} name
 */
function callOnload(name, tries = 0) {
  if (typeof Reflect.get(window, name) === "function") return invoke(name);
  if (!tries) console.warn(`sudoku-captcha: the onload function "${name}" is not defined yet. It will be called if it appears within a minute.`);
  if (tries < 600) setTimeout(callOnload, 100, name, tries + 1);
}

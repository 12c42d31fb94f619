import { invoke, query } from "./options.js";

const REGISTRY = Symbol.for("sudoku-captcha.registry");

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
 * Sets `window[name]` to `api`, unless an earlier copy of this script has set it. A page's own stub
 * is replaced, and so is an element with that id.
 *
 * @template {{render: (container: HTMLElement) => unknown}} Api
 * @param {string} name
 * @param {Api} api
 * @returns {Api} the global
 */
export function defineGlobal(name, api) {
  if (typeof Reflect.get(window, name)?.render !== "function") Reflect.set(window, name, api);
  return Reflect.get(window, name);
}

/**
 * Does what the script's query asks: renders the containers, then calls `onload`.
 *
 * @param {object} api the global
 * @param {{renderAll: (containers: string) => void}} widgets used unless the global is an earlier copy's
 * @param {string} containers a selector
 */
export function start(api, widgets, containers) {
  if (!Reflect.has(api, REGISTRY)) Object.defineProperty(api, REGISTRY, { value: widgets });
  if (query.get("render") !== "explicit") ready(() => Reflect.get(api, REGISTRY).renderAll(containers));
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

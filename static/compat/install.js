import { invoke, query } from "./options.js";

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
 * @param {{render: (container: HTMLElement) => unknown}} api
 * @param {string} containers a selector
 */
export function start(api, containers) {
  if (query.get("render") !== "explicit") {
    ready(() => {
      for (const container of document.querySelectorAll(`:is(${containers})[data-sitekey]`)) {
        api.render(/** @type {HTMLElement} */ (container));
      }
    });
  }
  ready(query.get("onload"));
}

import { invoke, query } from "./options.js";

/**
 * Calls back when the script's load event is past and the page's markup is there: wrappers count on
 * the first, and inline callbacks on the second.
 *
 * @param {unknown} callback
 */
export function ready(callback) {
  const later = () => setTimeout(() => invoke(callback));
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", later);
  else later();
}

/**
 * Makes `api` the global of that name, unless an earlier copy of the script has. A page's stub does
 * not count, and neither does an element with that id.
 *
 * @template {{render: (container: HTMLElement) => unknown}} Api
 * @param {string} name
 * @param {Api} api
 * @returns {Api} the global
 */
export function expose(name, api) {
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

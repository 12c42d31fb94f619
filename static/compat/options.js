/** @typedef {Record<string, any>} Options what a site passes to a vendor's `render` */

/** The query of this script's URL. */
export const query = new URLSearchParams(
  /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src?.split(/[?#]/)[1],
);

/**
 * A container's `data-*` attributes, overridden by the options that have a value.
 *
 * @param {HTMLElement} container
 * @param {Options} [given]
 * @returns {Options}
 */
export function optionsFor(container, given) {
  const fromMarkup = [...container.attributes]
    .filter(({ name }) => name.startsWith("data-"))
    .map(({ name, value }) => [name.slice("data-".length), value]);
  const fromCall = Object.entries(given ?? {}).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries([...fromMarkup, ...fromCall]);
}

/**
 * Calls a function, or the global one of that name. A missing one is ignored.
 *
 * @param {unknown} callback
 * @param {...unknown} values
 */
export function invoke(callback, ...values) {
  const found = typeof callback === "string" ? Reflect.get(window, callback) : callback;
  if (typeof found === "function") found(...values);
}

/**
 * Reads the options that all three vendors name alike.
 *
 * @param {Options} options
 * @param {{theme: string, lang?: string}} defaults
 */
export function sharedConfig(options, { theme, lang }) {
  return {
    attributes: {
      sitekey: options.sitekey,
      theme: ["auto", "light", "dark"].includes(options.theme) ? options.theme : theme,
      lang: lang || options.hl || query.get("hl"),
    },
    invisible: options.size === "invisible",
    onVerified: (/** @type {string} */ id) => invoke(options.callback, id),
    onExpired: () => invoke(options["expired-callback"]),
  };
}

/**
 * The field of reCAPTCHA and hCaptcha, which sites look up by its tag and id as well as its name.
 *
 * @param {string} name
 * @param {string} id
 */
export function hiddenTextarea(name, id) {
  const field = Object.assign(document.createElement("textarea"), { name, id, autocomplete: "off" });
  field.style.setProperty("display", "none", "important");
  return field;
}

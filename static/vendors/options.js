import { toJson } from "../widget/dom.js";

/** @typedef {Record<string, any>} Options what a site passes to a vendor's `render` */

/**
 * A vendor's options, translated into a form that is the same for all vendors.
 *
 * @typedef {object} WidgetConfig
 * @property {Record<string, string | undefined>} attributes of the element
 * @property {boolean} invisible show nothing until executed
 * @property {boolean} needsId the page counts on an id without calling `execute`
 * @property {boolean} [startsItself] try for a silent pass when in view, and at a touch of the form
 * @property {boolean} [renews] with `startsItself`, try again when the id expires
 * @property {number} [retryMs] with `startsItself`, try again so long after the service could not be reached
 * @property {boolean} [showsOnlyIfNeeded] stay out of sight while the visitor may pass without acting
 * @property {boolean} optional never hold the form
 * @property {boolean} hasCallback the page keeps its own account of whether the visitor has passed
 * @property {boolean} [errorsAreFinal] the page gives an execution up on `onError`
 * @property {(HTMLInputElement | HTMLTextAreaElement)[]} fields hold the id for the form
 * @property {(id: string) => void} onVerified
 * @property {() => void} onExpired the id has run out, or has been spent
 * @property {(code: string) => void} onError
 * @property {() => void} [onVisitorNeeded] once, before the visitor has to act
 * @property {() => void} [onVisitorDone]
 * @property {() => void} [onOpened] a puzzle shows
 * @property {() => void} [onDismissed] the visitor closed the puzzle
 * @property {() => void} [onTimedOut] the puzzle expired unsolved
 */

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
 * Calls a function, or the global one of that name. A missing one is ignored, and one that throws does not stop the caller.
 *
 * @param {unknown} callback
 * @param {...unknown} values
 */
export function invoke(callback, ...values) {
  const found = typeof callback === "string" ? Reflect.get(window, callback) : callback;
  try {
    if (typeof found === "function") found(...values);
  } catch (error) {
    reportError(error);
  }
}

/**
 * Reads the options that all three vendors name alike, and the element's own.
 *
 * @param {Options} options
 * @param {{theme: string, lang?: string}} defaults
 */
export function sharedConfig(options, { theme, lang }) {
  const { strings, open, optional, auto } = options;
  return {
    attributes: {
      sitekey: options.sitekey,
      theme: ["auto", "light", "dark"].includes(options.theme) ? options.theme : theme,
      lang: lang || options.hl || options.lang || query.get("hl"),
      // On a reCAPTCHA or hCaptcha container, `data-action` may be meant for something else, such as Stimulus.
      action: /^[\w-]{1,32}$/.test(options.action ?? "") ? options.action : undefined,
      cdata: options.cData ?? options.cdata,
      auto: ["", "true", "load"].includes(String(auto)) ? String(auto || true) : undefined,
      endpoint: options.endpoint,
      "help-url": options["help-url"],
      strings: typeof strings === "object" ? toJson(strings) : strings,
    },
    invisible: options.size === "invisible" || open === "manual" || open === "submit",
    needsId: open === "submit",
    optional: optional !== undefined && String(optional) !== "false",
    hasCallback: !!options.callback,
    onVerified: (/** @type {string} */ id) => invoke(options.callback, id),
    onExpired: () => invoke(options["expired-callback"]),
  };
}

/**
 * The field of reCAPTCHA and hCaptcha, which sites look up by its tag, id and class as well as its name.
 *
 * @param {string} name
 * @param {string} id
 */
export function hiddenTextarea(name, id) {
  const field = Object.assign(document.createElement("textarea"), { name, id, className: name, autocomplete: "off" });
  field.style.setProperty("display", "none", "important");
  return field;
}

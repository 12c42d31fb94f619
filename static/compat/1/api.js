// The browser API of hCaptcha.

import { expose, ready, start } from "../install.js";
import { hiddenTextarea, invoke, query, sharedSetup } from "../options.js";
import { Registry } from "../registry.js";

/** @import { Target } from "../registry.js" */

// hCaptcha stands in for reCAPTCHA unless told not to, and sites that came from there rely on it.
const asRecaptcha = query.get("recaptchacompat") !== "off";
const FIELDS = asRecaptcha ? ["h-captcha-response", "g-recaptcha-response"] : ["h-captcha-response"];

/** @type {Record<string, string>} */
const ERRORS = {
  "rate-limited": "rate-limited",
  offline: "network-error",
  unavailable: "network-error",
  "unknown-sitekey": "invalid-data",
  "origin-not-allowed": "invalid-data",
};
const errorFor = (/** @type {string} */ code) => ERRORS[code] ?? "challenge-error";

const widgets = new Registry(
  (count) => `hcaptcha${count}`,
  (options, id) => ({
    ...sharedSetup(options, { theme: "light" }),
    fields: FIELDS.map((name) => hiddenTextarea(name, `${name}-${id}`)),
    onError: (code) => invoke(options["error-callback"], errorFor(code)),
    onOpened: () => invoke(options["open-callback"]),
    onDismissed: () => invoke(options["close-callback"]),
    onTimedOut: () => invoke(options["chalexpired-callback"]),
  }),
);

/**
 * hCaptcha's key names a challenge in its logs. Here the widget's id fills that place.
 *
 * @param {Target} [target]
 */
const getRespKey = (target) => (widgets.getResponse(target) && widgets.idOf(target)) ?? "";

/**
 * @param {Target | {async?: boolean}} [target] the options may come first
 * @param {{async?: boolean} | null} [options]
 * @returns {Promise<{response: string, key: string}> | undefined}
 */
function execute(target, options) {
  if (target && typeof target === "object" && !("nodeType" in target)) return execute(null, target);
  const key = widgets.idOf(target) ?? "";
  const result = widgets.execute(target).then(
    (response) => ({ response, key }),
    (error) => Promise.reject(error.name === "AbortError" ? "challenge-closed" : errorFor(error.code)),
  );
  if (options?.async) return result;
  result.catch(() => {});
}

const hcaptcha = expose("hcaptcha", {
  ready,
  render: widgets.render,
  getResponse: widgets.getResponse,
  getRespKey,
  reset: widgets.reset,
  remove: widgets.remove,
  execute,
  close: (/** @type {Target} */ target) => widgets.find(target)?.close(),
  // Signals for hCaptcha's risk score. There is no score here, but wrappers call this.
  setData() {},
});
if (asRecaptcha) expose("grecaptcha", hcaptcha);

start(hcaptcha, asRecaptcha ? ".h-captcha, .g-recaptcha" : ".h-captcha");

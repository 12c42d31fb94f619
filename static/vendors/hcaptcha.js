// The browser API of hCaptcha.

import "../widget/index.js";
import { install, ready } from "./install.js";
import { hiddenTextarea, invoke, query, sharedConfig } from "./options.js";
import { Registry } from "./registry.js";

/** @import { Target } from "./registry.js" */

// By default hCaptcha's script also provides reCAPTCHA's global and field, and some sites rely on that.
const asRecaptcha = query.get("recaptchacompat") !== "off";
const FIELDS = asRecaptcha ? ["h-captcha-response", "g-recaptcha-response"] : ["h-captcha-response"];

/** hCaptcha has an `endpoint` option too. One that is left over must not send visitors there. */
const VENDORS_HOST = /[./]hcaptcha\.com(\/|$)/;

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
    ...sharedConfig({ ...options, endpoint: VENDORS_HOST.test(options.endpoint) ? undefined : options.endpoint }, { theme: "light" }),
    fields: FIELDS.map((name) => hiddenTextarea(name, `${name}-${id}`)),
    onError: (code) => invoke(options["error-callback"], errorFor(code)),
    onOpened: () => invoke(options["open-callback"]),
    onDismissed: () => invoke(options["close-callback"]),
    onTimedOut: () => invoke(options["chalexpired-callback"]),
  }),
);

/**
 * hCaptcha returns the challenge's key in its own logs. We have no such key, so this returns the widget's id.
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

const api = {
  ready,
  render: widgets.render,
  getResponse: widgets.getResponse,
  getRespKey,
  reset: widgets.reset,
  remove: widgets.remove,
  execute,
  close: (/** @type {Target} */ target) => widgets.find(target)?.session.close(),
  // Feeds hCaptcha's risk score. There is no score here, but wrapper libraries call it.
  setData() {},
};

install("hcaptcha", api, widgets, asRecaptcha ? ".h-captcha, .g-recaptcha" : ".h-captcha", asRecaptcha);

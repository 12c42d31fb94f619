// The browser API of Cloudflare Turnstile.

import "../widget/index.js";
import { install, ready } from "./install.js";
import { invoke, query, sharedConfig } from "./options.js";
import { Registry } from "./registry.js";

/** @import { Options } from "./options.js" */
/** @import { Target } from "./registry.js" */

const asRecaptcha = query.get("compat") === "recaptcha";

/** @type {Record<string, string>} */
const ERRORS = { "unknown-sitekey": "110100", "origin-not-allowed": "110200" };
const GENERIC_ERROR = "300000";
const RETRY_MS = 8000;

/**
 * @param {Options} options
 * @param {string} id
 */
function fieldsFor(options, id) {
  if (String(options["response-field"]) === "false") return [];
  const names = [options["response-field-name"] ?? "cf-turnstile-response"];
  if (asRecaptcha) names.push("g-recaptcha-response");
  return names.map((name, index) =>
    Object.assign(document.createElement("input"), { type: "hidden", name, id: `${id}${index ? "_g" : ""}_response` }),
  );
}

const widgets = new Registry(
  (count) => `cf-chl-widget-${count}`,
  (options, id) => {
    const shared = sharedConfig(options, { theme: "auto", lang: options.language === "auto" ? "" : options.language });
    const needsId = options.execution !== "execute" && options.open !== "manual";
    return {
      ...shared,
      attributes: { ...shared.attributes, action: options.action },
      invisible: shared.invisible || options.execution === "execute",
      needsId,
      startsItself: needsId && options.open !== "submit",
      renews: !["manual", "never"].includes(options["refresh-expired"]),
      retryMs: options.retry === "never" ? 0 : Number(options["retry-interval"]) || RETRY_MS,
      showsOnlyIfNeeded: options.appearance === "interaction-only",
      fields: fieldsFor(options, id),
      onError: (code) => invoke(options["error-callback"], ERRORS[code] ?? GENERIC_ERROR),
      onVisitorNeeded: () => invoke(options["before-interactive-callback"]),
      onVisitorDone: () => invoke(options["after-interactive-callback"]),
      onTimedOut: () => invoke(options["timeout-callback"]),
    };
  },
);

const api = {
  ready,
  render: widgets.render,
  getResponse: (/** @type {Target} */ target) => widgets.getResponse(target) || undefined,
  isExpired: (/** @type {Target} */ target) => widgets.find(target)?.session.expired ?? false,
  reset: widgets.reset,
  remove: widgets.remove,
  /**
   * @param {Target} [target] a container that has no widget yet gets one
   * @param {Options} [options] for a container that the page has not rendered itself
   */
  execute(target, options) {
    const placement = widgets.find(target)?.placement;
    if (target && typeof target !== "number" && !placement) widgets.render(target, options);
    else if (options && placement?.isImplicit && placement.container) widgets.render(placement.container, options);
    widgets.execute(target).catch(() => {});
  },
};

install("turnstile", api, widgets, asRecaptcha ? ".cf-turnstile, .g-recaptcha" : ".cf-turnstile", asRecaptcha);

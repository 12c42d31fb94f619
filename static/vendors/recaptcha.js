// The browser API of reCAPTCHA v2, checkbox and invisible.

import "../widget/index.js";
import { install, ready } from "./install.js";
import { hiddenTextarea, invoke, query, sharedConfig } from "./options.js";
import { Registry } from "./registry.js";

/** @import { Target } from "./registry.js" */

const FIELD = "g-recaptcha-response";

const widgets = new Registry(
  (count) => count,
  (options, id) => ({
    ...sharedConfig(options, { theme: "light" }),
    fields: [hiddenTextarea(FIELD, id ? `${FIELD}-${id}` : FIELD)],
    // react-google-recaptcha rejects `executeAsync` on the first error.
    errorsAreFinal: true,
    onError: () => invoke(options["error-callback"]),
  }),
);

const api = {
  ready,
  render: widgets.render,
  getResponse: widgets.getResponse,
  reset: widgets.reset,
  /** @param {Target} [target] */
  execute: (target) => widgets.execute(target).catch(() => null),
};

if (!["explicit", "onload"].includes(query.get("render") || "onload")) {
  console.error(
    "sudoku-captcha: render=<site key> asks for reCAPTCHA v3, which is a score with no challenge and has no " +
      "counterpart here. Switch the site's library to reCAPTCHA v2 (checkbox or invisible).",
  );
}

install("grecaptcha", api, widgets, ".g-recaptcha");

// Google documents a stub of `ready` for use before the script loads. It queues its callbacks here.
for (const callback of Reflect.get(window, "___grecaptcha_cfg")?.fns?.splice(0) ?? []) ready(callback);

// The browser API of reCAPTCHA v2, checkbox and invisible.

import { expose, ready, start } from "../install.js";
import { hiddenTextarea, invoke, query, sharedSetup } from "../options.js";
import { Registry } from "../registry.js";

/** @import { Target } from "../registry.js" */

const FIELD = "g-recaptcha-response";

const widgets = new Registry(
  (count) => count,
  (options, id) => ({
    ...sharedSetup(options, { theme: "light" }),
    fields: [hiddenTextarea(FIELD, id ? `${FIELD}-${id}` : FIELD)],
    onError: () => invoke(options["error-callback"]),
  }),
);

const grecaptcha = expose("grecaptcha", {
  ready,
  render: widgets.render,
  getResponse: widgets.getResponse,
  reset: widgets.reset,
  /** @param {Target} [target] */
  execute: (target) => widgets.execute(target).catch(() => null),
});

if (!["explicit", "onload"].includes(query.get("render") || "onload")) {
  console.error(
    "sudoku-captcha: render=<site key> asks for reCAPTCHA v3, which is a score with no challenge and has no " +
      "counterpart here. Switch the site's library to reCAPTCHA v2 (checkbox or invisible).",
  );
}

start(grecaptcha, ".g-recaptcha");

// Where the stub of `ready` that Google documents keeps the callbacks of an early caller.
for (const callback of Reflect.get(window, "___grecaptcha_cfg")?.fns?.splice(0) ?? []) ready(callback);

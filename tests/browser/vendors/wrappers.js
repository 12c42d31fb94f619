// Applications that use unmodified wrappers, pointed here as docs/guides/migrating.md says.

import { inReact, inVue } from "../frameworks/bundle.js";
import { SITEKEY } from "../support/index.js";

// Each application reads `invisible`, keeps its component in `captcha`, and reports to `ids` and `expiries`.
export const GLOBALS = `
  window.ids = [];
  window.expiries = 0;
  const onId = (id) => id && ids.push(id);
  const onExpiry = () => expiries++;
  const keep = (component) => { window.captcha = component };
  const sitekey = "${SITEKEY}";`;

export const wrappersFor = (server) => ({
  "react-google-recaptcha": {
    script: `<script src="${server.url}/recaptcha/api.js?render=explicit"></script>`,
    source: `${GLOBALS} import ReCAPTCHA from "react-google-recaptcha";
      ${inReact(`<ReCAPTCHA ref={keep} sitekey={sitekey} onChange={onId} onExpired={onExpiry} size={invisible ? "invisible" : "normal"} />`)}`,
    reset: "captcha.reset()",
    execute: "captcha.executeAsync()",
  },
  "@hcaptcha/react-hcaptcha": {
    source: `${GLOBALS} import HCaptcha from "@hcaptcha/react-hcaptcha";
      ${inReact(`<HCaptcha ref={keep} sitekey={sitekey} onVerify={onId} onExpire={onExpiry} size={invisible ? "invisible" : "normal"}
        scriptSource="${server.url}/1/api.js" sentry={false} />`)}`,
    reset: "captcha.resetCaptcha()",
    execute: "captcha.execute({ async: true }).then(({ response }) => response)",
  },
  "@hcaptcha/vue3-hcaptcha": {
    source: `${GLOBALS} import VueHcaptcha from "@hcaptcha/vue3-hcaptcha";
      ${inVue(`h(VueHcaptcha, { ref: keep, sitekey, onVerify: onId, onExpired: onExpiry, size: invisible ? "invisible" : "normal",
        apiEndpoint: "${server.url}/1/api.js" })`)}`,
    reset: "captcha.reset()",
    execute: "captcha.executeAsync().then(({ response }) => response)",
  },
  "@marsidev/react-turnstile": {
    script: `<script id="cf-turnstile-script" src="${server.url}/turnstile/v0/api.js?render=explicit" async></script>`,
    source: `${GLOBALS} import { Turnstile } from "@marsidev/react-turnstile";
      const options = { size: "normal", execution: invisible ? "execute" : "render" };
      ${inReact(`<Turnstile ref={keep} siteKey={sitekey} onSuccess={onId} onExpire={onExpiry} options={options} />`)}`,
    reset: "captcha.reset()",
    execute: "captcha.execute(), captcha.getResponsePromise(60_000)",
  },
});

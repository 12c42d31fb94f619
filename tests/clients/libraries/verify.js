// `verify.js LIBRARY ID…`: checks each id through an npm library, as a site would.
//
// Each entry sets one library up and returns a check that gives its reason for refusing an id:
// none if it accepts it.

import dns from "node:dns";

const { CAPTCHA_URL: url, CAPTCHA_SITEKEY: siteKey, CAPTCHA_SECRET: secretKey } = process.env;

// The service is at 127.0.0.1, which needs no look-up. A library that ignores its setting must fail
// here, not send the secret to its vendor.
dns.lookup = (host) => {
  console.error(`the library asked for ${host}`);
  process.exit(1);
};

async function betterAuthWith(provider, path) {
  const { betterAuth } = await import("better-auth");
  const { memoryAdapter } = await import("better-auth/adapters/memory");
  const { captcha } = await import("better-auth/plugins");
  const auth = betterAuth({
    baseURL: "http://127.0.0.1",
    secret: crypto.randomUUID(),
    database: memoryAdapter({ user: [], session: [], account: [], verification: [] }),
    emailAndPassword: { enabled: true },
    telemetry: { enabled: false },
    plugins: [
      captcha({
        provider,
        siteKey,
        secretKey,
        siteVerifyURLOverride: url + path,
        // Of the three vendors' replies, only Turnstile's has the action.
        expectedAction: provider === "cloudflare-turnstile" ? "signup" : undefined,
        allowedHostnames: ["shop.test"],
      }),
    ],
  });
  return async (id) => {
    const reply = await auth.handler(
      new Request("http://127.0.0.1/api/auth/sign-up/email", {
        method: "POST",
        headers: { "Content-Type": "application/json", "X-Captcha-Response": id },
        body: JSON.stringify({ name: "Visitor", email: `${crypto.randomUUID()}@shop.test`, password: "long enough" }),
      }),
    );
    if (reply.ok) return null;
    if (reply.status !== 403) throw new Error(await reply.text());
    return (await reply.json()).code;
  };
}

async function recaptcha2() {
  const { default: Recaptcha } = await import("recaptcha2");
  const recaptcha = new Recaptcha({ siteKey, secretKey });
  recaptcha.apiEndpoint = `${url}/recaptcha/api/siteverify`;
  return (id) =>
    recaptcha.validate(id).then(
      () => null,
      (codes) => codes.join(", "),
    );
}

const libraries = {
  "better-auth/recaptcha": () => betterAuthWith("google-recaptcha", "/recaptcha/api/siteverify"),
  "better-auth/hcaptcha": () => betterAuthWith("hcaptcha", "/siteverify"),
  "better-auth/turnstile": () => betterAuthWith("cloudflare-turnstile", "/turnstile/v0/siteverify"),
  recaptcha2,
};

const [library, ...ids] = process.argv.slice(2);
const check = await libraries[library]();
for (const id of ids) {
  const reason = await check(id);
  console.log(reason === null ? "accepted" : `refused: ${reason}`);
}

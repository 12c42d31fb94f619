import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { before, describe, test } from "node:test";
import { SECRET, SITEKEY, setUp } from "../browser/support/index.js";
import { testSignUp } from "./support/sign-up.js";
import { repository } from "./support/workspace.js";
import { startWordPress } from "./wordpress/site.js";

const VENDORS = {
  reCAPTCHA: {
    container: "g-recaptcha",
    loading: "printed",
    script: "https://www.google.com/recaptcha/api.js?hl=en",
    verify: "https://www.google.com/recaptcha/api/siteverify",
  },
  hCaptcha: {
    container: "h-captcha",
    loading: "inline",
    script: "https://js.hcaptcha.com/1/api.js",
    verify: "https://api.hcaptcha.com/siteverify",
  },
  Turnstile: {
    container: "cf-turnstile",
    loading: "enqueued",
    script: "https://challenges.cloudflare.com/turnstile/v0/api.js",
    verify: "https://challenges.cloudflare.com/turnstile/v0/siteverify",
  },
};

const browser = await setUp();
const wordpress = await startWordPress(browser.server);
copyFileSync(repository("tests/software/wordpress/vendor-plugin.php"), `${wordpress.plugins}/vendor-plugin.php`);

for (const [name, vendor] of Object.entries(VENDORS)) {
  describe(`WordPress ${wordpress.version}, with the tests' own plugin for ${name}`, () => {
    before(() => wordpress.setOptions({ vendor: { ...vendor, sitekey: SITEKEY, secret: SECRET }, active_plugins: ["vendor-plugin.php"] }));

    testSignUp(browser, { ...wordpress.registration, field: `${vendor.container}-response`, refusal: "Please solve the puzzle." });

    test("the page does not name the vendor's host, not even in a hint", async () => {
      const html = await (await fetch(wordpress.registration.url)).text();
      assert.ok(html.includes(browser.server.url));
      assert.ok(!html.includes(new URL(vendor.script).host));
    });
  });
}

describe(`WordPress ${wordpress.version}, apart from the CAPTCHA`, () => {
  test("a post's scripts are rewritten, and its text is not", async () => {
    const { script } = VENDORS.reCAPTCHA;
    const id = wordpress.evaluate(`kses_remove_filters();
      echo wp_insert_post(['post_status' => 'publish', 'post_content' => '<code>${script}</code><script src="${script}"></script>']);`);
    const html = await (await fetch(`${wordpress.url}/?p=${id}`)).text();
    assert.ok(html.includes(`<code>${script}</code><script src="${browser.server.url}/recaptcha/api.js?hl=en"></script>`));
  });

  test("other URLs stay as they are", () => {
    for (const url of ["https://www.google.com/jsapi", "https://shop.test/1/api.js", "https://shop.test/?next=https://hcaptcha.com/siteverify"]) {
      assert.equal(wordpress.evaluate(`echo apply_filters('script_loader_src', '${url}', 'other');`), url);
    }
  });
});

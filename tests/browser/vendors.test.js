// The browser APIs of reCAPTCHA, hCaptcha and Turnstile, used as their documentation shows.

/* global grecaptcha, hcaptcha, turnstile, calls, recorder */

import assert from "node:assert/strict";
import { test } from "node:test";
import { SITEKEY, fill, form, part, setUp, solve, start, stateOf, submittedFields, waitForState } from "./support/index.js";

const { server, visit } = await setUp();

const RECAPTCHA = { path: "recaptcha/api.js", global: "grecaptcha", container: "g-recaptcha", ids: [0, 1] };
const HCAPTCHA = { path: "1/api.js", global: "hcaptcha", container: "h-captcha", ids: ["hcaptcha0", "hcaptcha1"] };
const TURNSTILE = { path: "turnstile/v0/api.js", global: "turnstile", container: "cf-turnstile", ids: ["cf-chl-widget-0", "cf-chl-widget-1"] };

// `recorder(name)` makes a callback that records its arguments in `calls`.
const RECORDER = `<script>
  var calls = [], sitekey = "${SITEKEY}";
  var recorder = (name) => (...values) => { calls.push([name, ...values]) };
  var onId = recorder("id"), onExpiry = recorder("expiry"), onFailure = recorder("failure");
</script>`;

const tag = (vendor, query = "") => `<script src="${server.url}/${vendor.path}?${query}"></script>`;
const open = (t, vendor, body, { query, ...options } = {}) => visit(t, body, { script: RECORDER + tag(vendor, query), ...options });
const box = (vendor, attributes = "") => `<div class="${vendor.container}" data-sitekey="${SITEKEY}" ${attributes}></div>`;
const callsOf = (page) => page.evaluate(() => calls);

async function answer(widget) {
  await fill(widget);
  await part(widget, "submit").click();
}

for (const vendor of [RECAPTCHA, HCAPTCHA, TURNSTILE]) {
  const { global, container } = vendor;
  const field = `${container}-response`;

  test(`${global}: markup alone, with the script loaded twice and a callback that does not exist`, async (t) => {
    const { page, widget } = await open(t, vendor, form(box(vendor, 'data-callback="missing"') + tag(vendor)));
    const id = await solve(widget);
    assert.equal(await page.locator("sudoku-captcha").count(), 1);
    assert.equal(await page.evaluate(`${global}.getResponse()`), id);
    await page.click("#send");
    const fields = await submittedFields(page);
    assert.equal(fields[field], id);
    assert.equal(fields["sudoku-captcha-response"], undefined);
    assert.equal((await server.verify(id)).success, true);
  });

  test(`${global}: callbacks named in data attributes, and an id that expires`, async (t) => {
    const body = form(box(vendor, 'data-callback="onId" data-expired-callback="onExpiry"'));
    const { page, widget } = await open(t, vendor, body, { before: (page) => page.clock.install() });
    const id = await solve(widget);
    await page.clock.fastForward("20:00");
    await waitForState(widget, "expired");
    assert.deepEqual(await callsOf(page), [["id", id], ["expiry"]]);
    assert.equal(await page.locator(`[name=${field}]`).inputValue(), "");
    if (vendor === TURNSTILE) assert.equal(await page.evaluate(() => turnstile.isExpired()), true);
  });

  test(`${global}: the global is there at once, onload follows the load event, and explicit renders nothing`, async (t) => {
    const { page } = await visit(t, box(vendor), { script: RECORDER });
    await page.evaluate(([src, global]) => {
      window.loaded = recorder("onload");
      const onload = () => calls.push(["load event", typeof window[global].render, "enterprise" in window[global]]);
      document.head.append(Object.assign(document.createElement("script"), { src, onload, crossOrigin: "anonymous" }));
    }, [`${server.url}/${vendor.path}?onload=loaded&render=explicit&hl=`, global]);
    await page.waitForFunction(() => calls.length === 2);
    assert.deepEqual(await callsOf(page), [["load event", "function", false], ["onload"]]);
    assert.equal(await page.locator("sudoku-captcha").count(), 0);
  });

  test(`${global}: renders into an id, a selector or a detached element, without \`this\``, async (t) => {
    const { page } = await open(t, vendor, '<div id="one"></div><div class="two"></div>', { query: "render=explicit" });
    const ids = await page.evaluate((global) => {
      const { render, getResponse, reset } = window[global];
      const detached = document.createElement("div");
      const ids = ["one", ".two", detached].map((target, index) =>
        render(target, {
          sitekey: window.sitekey,
          callback(id) {
            calls.push([index, id, getResponse(ids[index]), getResponse(ids[0]) || ""]);
            reset(ids[index]);
          },
        }),
      );
      document.body.append(detached);
      return ids;
    }, global);
    assert.deepEqual(ids.slice(0, 2), vendor.ids);

    const last = page.locator("sudoku-captcha").nth(2);
    await start(last);
    await answer(last);
    await page.waitForFunction(() => calls.length);
    const [[index, id, ownResponse, othersResponse]] = await callsOf(page);
    assert.deepEqual([index, ownResponse, othersResponse], [2, id, ""]);
    assert.equal(await stateOf(last), "idle", "reset inside the callback");
    assert.equal(await page.locator(`[name=${field}]`).last().inputValue(), "");
    assert.equal((await server.verify(id)).success, true);
  });

  test(`${global}: on a button it shows nothing until pressed, and asks anew for each press`, async (t) => {
    const button = `<button id="join" class="${container}" data-sitekey="${SITEKEY}" data-callback="onId">Join</button>`;
    const { page, widget } = await open(t, vendor, form(button));
    await page.locator(`[name=${field}]`).waitFor({ state: "attached" });
    assert.equal(await part(widget, "card").isVisible(), false);

    await page.click("#join");
    await waitForState(widget, "solving");
    await page.keyboard.press("Escape");
    await part(widget, "card").waitFor({ state: "hidden" });
    assert.equal(await page.evaluate(() => document.activeElement.id), "join");

    const ids = [];
    while (ids.length < 2) {
      await page.click("#join");
      ids.push(await solve(widget));
    }
    assert.deepEqual(await callsOf(page), ids.map((id) => ["id", id]));
    await page.click("#send");
    assert.equal((await submittedFields(page))[field], ids[1]);
  });

  test(`${global}: an error reaches the callback, and a reset there leaves the visitor its message`, async (t) => {
    const { page, widget } = await open(t, vendor, '<div id="one"></div>');
    await page.evaluate(`${global}.render("one", { sitekey: "unknown", "error-callback"(...code) { onFailure(...code); ${global}.reset() } })`);
    await part(widget, "start").click();
    await page.waitForFunction(() => calls.length);
    const code = { grecaptcha: [], hcaptcha: ["invalid-data"], turnstile: ["110100"] }[global];
    assert.deepEqual(await callsOf(page), [["failure", ...code]]);
    assert.ok(await part(widget, "message").isVisible());
  });
}

for (const vendor of [HCAPTCHA, TURNSTILE]) {
  test(`${vendor.global}: remove inside the callback, then render there again`, async (t) => {
    const { page, widget } = await open(t, vendor, '<div id="one"></div>');
    await page.evaluate((global) => {
      const { render, remove, reset } = window[global];
      const id = render("one", { sitekey: window.sitekey, callback: () => [remove, remove, reset, recorder("done")].map((call) => call(id)) });
    }, vendor.global);
    await start(widget);
    await answer(widget);
    await page.waitForFunction(() => calls.length);
    assert.equal(await page.locator("#one").innerHTML(), "");
    assert.equal(await page.evaluate(`${vendor.global}.render("one", { sitekey })`), vendor.ids[1]);
    await start(widget);
  });
}

test("grecaptcha: invisible in a hidden container, executed by the form's submit handler", async (t) => {
  const body = `${form(box(RECAPTCHA, 'hidden data-size="invisible" data-callback="post"'), 'onsubmit="grecaptcha.execute(); return false"')}
    <script>function post() { document.forms[0].submit() }</script>`;
  const { page, widget } = await open(t, RECAPTCHA, body);
  await page.locator("textarea#g-recaptcha-response").waitFor({ state: "attached" });
  await page.click("#send");
  await answer(widget);
  assert.equal((await server.verify((await submittedFields(page))["g-recaptcha-response"])).success, true);
});

test("grecaptcha: ready works before the script, through Google's stub, and after it", async (t) => {
  const stub = `<script>
    var grecaptcha = { ready: (callback) => ((window.___grecaptcha_cfg ??= {}).fns ??= []).push(callback) };
    grecaptcha.ready(() => calls.push(grecaptcha.render("one", { sitekey })));
  </script>`;
  const { page } = await visit(t, '<div id="one"></div>', { script: RECORDER + stub + tag(RECAPTCHA) });
  await page.waitForFunction(() => calls.length);
  await page.evaluate(() => new Promise(grecaptcha.ready));
  assert.deepEqual(await callsOf(page), [0]);
});

test("grecaptcha: a page that asks for v3 is told to switch", async (t) => {
  const { page } = await open(t, RECAPTCHA, "", { query: `render=${SITEKEY}` });
  assert.match(page.logs.join(), /v3.*Switch .* v2/);
});

test("grecaptcha: takes the theme, and Google's language codes", async (t) => {
  const { page, widget } = await open(t, RECAPTCHA, `${box(RECAPTCHA, 'data-theme="dark"')}<div id="two"></div>`, { query: "hl=iw" });
  await widget.locator("[part=card][lang=he][dir=rtl]").waitFor();
  await page.evaluate(() => grecaptcha.render("two", { sitekey: window.sitekey, hl: "zh-TW" }));
  await page.locator("#two [part=card][lang=zh-Hant]").waitFor();
  assert.deepEqual(await page.locator("sudoku-captcha").evaluateAll((all) => all.map((each) => each.getAttribute("theme"))), ["dark", "light"]);
});

test("hcaptcha: an async execute rejects when the visitor closes it, and resolves with id and key", async (t) => {
  const { page, widget } = await open(t, HCAPTCHA, '<div id="one"></div>');
  await page.evaluate(() => {
    hcaptcha.render("one", { sitekey: window.sitekey, size: "invisible", "open-callback": recorder("open"), "close-callback": recorder("close") });
    hcaptcha.execute({ async: true }).catch(recorder("rejected"));
  });
  await waitForState(widget, "solving");
  await part(widget, "close").click();
  await page.waitForFunction(() => calls.length === 3);
  assert.deepEqual(await callsOf(page), [["open"], ["close"], ["rejected", "challenge-closed"]]);

  const executed = page.evaluate(() => hcaptcha.execute("hcaptcha0", { async: true }));
  await waitForState(widget, "solving");
  const response = await solve(widget);
  assert.deepEqual(await executed, { response, key: "hcaptcha0" });
  assert.equal(await page.evaluate(() => hcaptcha.getRespKey()), "hcaptcha0");
});

test("hcaptcha and turnstile stand in for reCAPTCHA when their vendors' scripts do", async (t) => {
  for (const [vendor, query, standsIn] of [
    [HCAPTCHA, "", true],
    [HCAPTCHA, "recaptchacompat=off", false],
    [TURNSTILE, "", false],
    [TURNSTILE, "compat=recaptcha", true],
  ]) {
    const { page, widget } = await open(t, vendor, box(vendor), { query });
    await widget.waitFor();
    assert.equal(await page.evaluate(() => "grecaptcha" in window), standsIn);
    assert.equal(await page.locator("[name=g-recaptcha-response]").count(), Number(standsIn));
  }
});

test("turnstile: execute renders a container, and action, cData and the field's name are honoured", async (t) => {
  // The element's id makes `window.turnstile` exist before the script does.
  const script = `${RECORDER}<script src="${server.url}/${TURNSTILE.path}" defer></script>`;
  const { page, widget } = await visit(t, form('<div id="turnstile"></div>'), { script });
  await page.evaluate(() => turnstile.execute("#turnstile", { sitekey: window.sitekey, action: "login", cData: "cart-7", "response-field-name": "proof" }));
  assert.deepEqual(await page.evaluate(() => [turnstile.getResponse(), turnstile.isExpired()]), [undefined, false]);
  await solve(widget);
  await page.click("#send");
  const { action, cdata } = await server.verify((await submittedFields(page)).proof);
  assert.deepEqual({ action, cdata }, { action: "login", cdata: "cart-7" });
});

test("an adapter and its dialog need no more of a Content Security Policy than the widget", async (t) => {
  const policy = `default-src 'none'; script-src ${server.url}; connect-src ${server.url}; require-trusted-types-for 'script'`;
  const body = `<button class="h-captcha" data-sitekey="${SITEKEY}">Join</button>`;
  const { page, widget } = await visit(t, body, { script: tag(HCAPTCHA), headers: { "content-security-policy": policy } });
  await page.locator("textarea").first().waitFor({ state: "attached" });
  await page.click(".h-captcha");
  await solve(widget);
  assert.deepEqual(page.logs, []);
});

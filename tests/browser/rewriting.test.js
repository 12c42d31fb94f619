// The element and its id survive whatever rewrites the page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { application } from "./frameworks/bundle.js";
import { FIELD, form, setUp, solve, stateOf, submittedFields } from "./support/index.js";

const { visit, server, site } = await setUp();

const SCRIPT = `<script src="${server.url}/widget.js" defer></script>`;

/** Each renders `children` inside the element on a server, and hydrates the same tree when the test calls `hydrate()`. */
const HYDRATORS = {
  React: (children) => `
    import { createElement as h, useEffect } from "react";
    import { hydrateRoot } from "react-dom/client";
    function App({ done }) {
      useEffect(() => void done());
      return h("form", { method: "post", action: "/submit" }, h("input", { name: "name" }),
        h("sudoku-captcha", { suppressHydrationWarning: true }, ${children}), h("button", {}, "Send"));
    }
    window.hydrate = () => new Promise((done) => hydrateRoot(document.querySelector("main"), h(App, { done })));`,
  Vue: (children) => `
    import { createSSRApp, h } from "vue";
    const render = () => h("form", { method: "post", action: "/submit" }, [h("input", { name: "name" }), h("sudoku-captcha", {}, ${children && `[${children}]`}), h("button", {}, "Send")]);
    window.hydrate = () => void createSSRApp({ render }).mount("main");`,
};

for (const [framework, source] of Object.entries(HYDRATORS)) {
  for (const [order, fallback] of [["script, hydration, pass"], ["hydration, script, pass"], ["script, pass, hydration"], ["script, hydration, pass", "Loading"]]) {
    test(`${framework} hydrates it${fallback ? " with fallback content" : ""}: ${order}`, async (t) => {
      const html = `<form method="post" action="/submit"><input name="name"><sudoku-captcha>${fallback ? `<p>${fallback}</p>` : ""}</sudoku-captcha><button>Send</button></form>`;
      const { page, widget } = await visit(t, html, { script: await application(site, source(fallback ? `h("p", {}, "${fallback}")` : "")) });
      await page.fill("[name=name]", "Ada");
      let id;
      const steps = {
        script: () => page.addScriptTag({ url: `${server.url}/widget.js` }),
        hydration: () => page.evaluate(() => window.hydrate()),
        pass: async () => (id = await solve(widget)),
      };
      for (const step of order.split(", ")) await steps[step]();
      assert.deepEqual(page.logs.filter((line) => !line.includes("DevTools")), []);
      await page.getByText("Send").click();
      assert.deepEqual(await submittedFields(page), { name: "Ada", [FIELD]: id });
    });
  }
}

test("it adds no node before it is on the page, since Lit and its like count a fresh template's nodes", async (t) => {
  const { page } = await visit(t, '<template><sudoku-captcha sitekey="any" strings="{}"></sudoku-captcha></template>');
  const children = await page.evaluate(() => document.importNode(document.querySelector("template").content, true).firstChild.childNodes.length);
  assert.equal(children, 0);
});

const REWRITERS = {
  morphdom: 'import morphdom from "morphdom"; window.rewrite = morphdom;',
  Idiomorph: 'import { Idiomorph } from "idiomorph"; window.rewrite = Idiomorph.morph;',
  "Alpine's morph": 'import Alpine from "alpinejs"; import morph from "@alpinejs/morph"; Alpine.plugin(morph); Alpine.start(); window.rewrite = Alpine.morph;',
  "a script that empties the element": `window.rewrite = (form) => {
    form.append("Looks fine");
    form.querySelector("sudoku-captcha").replaceChildren();
  };`,
};

for (const [rewriter, source] of Object.entries(REWRITERS)) {
  test(`the id and the state attribute survive ${rewriter}`, async (t) => {
    const { page, widget } = await visit(t, form(), { head: await application(site, source) });
    const id = await solve(widget);
    await page.evaluate((html) => void window.rewrite(document.forms[0], html), form().replace("Name", "Looks fine"));
    await page.getByText("Looks fine").waitFor();
    assert.deepEqual([await widget.getAttribute("state"), await widget.locator("input").inputValue()], ["verified", id]);
    await page.click("#send");
    assert.equal((await submittedFields(page))[FIELD], id);
  });
}

test("Turbo's copy of a page has one working widget, with no tick that it cannot back", async (t) => {
  const head = await application(site, 'import "@hotwired/turbo";');
  const terms = site.serve(`<!doctype html><head>${SCRIPT}${head}</head><h1>Terms</h1>`);
  const { page, widget } = await visit(t, `<a href="${terms}">Read on</a>${form(undefined, 'data-turbo="false"')}`, { head });
  await solve(widget);
  await page.getByText("Read on").click();
  await page.getByText("Terms").waitFor();
  await page.evaluate(() => history.back());
  await page.getByText("Read on").waitFor();
  assert.deepEqual([await stateOf(widget), await page.locator("[type=hidden]").inputValue()], ["idle", ""]);
  const id = await solve(widget);
  await page.click("#send");
  assert.equal((await submittedFields(page))[FIELD], id);
});

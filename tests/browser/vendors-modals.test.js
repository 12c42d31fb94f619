// The adapters' dialog, opened from inside a site's own modal.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { application, inReact } from "./frameworks/bundle.js";
import { SITEKEY, entriesOf, part, setUp, start, stateOf, waitForState } from "./support/index.js";
import { HCAPTCHA, answerByMouse, box, callsOf, vendorPages } from "./vendors/pages.js";

const { server, site, visit } = await setUp();
const { open } = vendorPages({ server, visit });

const CONTAINER = box(HCAPTCHA, 'data-size="invisible" data-callback="onId" data-help-url="/contact"');
const content = (container) => `<form onsubmit="hcaptcha.execute(); return false"><input aria-label="Name">${container}<button id="go">Send</button></form>`;
const BOOTSTRAP_CSS = await readFile(new URL("node_modules/bootstrap/dist/css/bootstrap.min.css", import.meta.url), "utf8");

// Each opens on load, and shows #go for as long as it is open.
const MODALS = {
  Radix: {
    body: () => "",
    source: `import * as Dialog from "@radix-ui/react-dialog";
      const send = (event) => { event.preventDefault(); hcaptcha.execute() };
      const container = <div className="h-captcha" data-sitekey="${SITEKEY}" data-size="invisible" data-callback="onId" />;
      ${inReact(`<Dialog.Root defaultOpen><Dialog.Portal><Dialog.Overlay style={{ position: "fixed", inset: 0 }} />
        <Dialog.Content style={{ position: "fixed", top: "50%", left: "50%", transform: "translate(-50%, -50%)", overflow: "hidden" }}>
          <Dialog.Title>Join</Dialog.Title><form onSubmit={send}><input aria-label="Name" />{isInside && container}<button id="go">Send</button></form>
        </Dialog.Content></Dialog.Portal></Dialog.Root>`)}`,
  },
  Bootstrap: {
    body: (inner) => `<style>${BOOTSTRAP_CSS}</style><div class="modal" tabindex="-1"><div class="modal-dialog"><div class="modal-content">${inner}</div></div></div>`,
    source: 'import { Modal } from "bootstrap"; new Modal(".modal").show();',
  },
  "focus-trap": {
    body: (inner) => `<div id="trap">${inner}</div>`,
    source: `import { createFocusTrap } from "focus-trap";
      createFocusTrap("#trap", { isolateSubtrees: true, onDeactivate: () => (trap.hidden = true) }).activate();`,
  },
  "<dialog>": { body: (inner) => `<dialog id="own" closedby="any">${inner}</dialog>`, source: "own.showModal();" },
  popover: { body: (inner) => `<div id="own" popover>${inner}</div>`, source: "own.showPopover();" },
};

for (const [name, { body, source }] of Object.entries(MODALS)) {
  for (const isInside of [true, false]) {
    test(`${name}, with the container ${isInside ? "inside" : "outside"}: keys and clicks reach the puzzle, and the site's modal stays`, async (t) => {
      const head = `<script>var isInside = ${isInside}</script>${await application(site, source)}`;
      // React takes over <main>, so a container outside goes after it.
      const html = isInside ? body(content(CONTAINER)) : `${body(content(""))}</main>${CONTAINER}`;
      const { page, widget } = await open(t, HCAPTCHA, html, { head });
      const focused = () => widget.evaluate(({ shadowRoot }) => shadowRoot.activeElement?.outerHTML);
      await widget.waitFor({ state: "attached" });

      await page.click("#go");
      await waitForState(widget, "solving");
      await page.getByRole("dialog", { name: "CAPTCHA" }).waitFor();
      await page.mouse.click(5, 890);
      await page.keyboard.type("12");
      assert.equal(Object.keys(await entriesOf(widget)).length, 2);
      const before = await focused();
      await page.keyboard.press("Tab");
      assert.notEqual((await focused()) ?? before, before, "Tab moves within the puzzle");
      await page.keyboard.press("Shift+Tab");

      // Held down, so that it repeats.
      for (const step of ["down", "down", "up"]) await page.keyboard[step]("Escape");
      await part(widget, "card").waitFor({ state: "hidden" });
      assert.equal(await page.evaluate(() => document.activeElement.id), "go");

      await page.click("#go");
      await answerByMouse(widget);
      const [[, id]] = await callsOf(page, 1);
      assert.equal((await server.verify(id)).success, true);
      await page.getByLabel("Name").fill("Ada");
      await page.keyboard.press("Escape");
      await page.locator("#go").waitFor({ state: "hidden" });
    });
  }
}

for (const name of ["Radix", "<dialog>"]) {
  test(`${name}: Escape closes a puzzle that is in place, and only the next one closes the site's modal`, async (t) => {
    const { body, source } = MODALS[name];
    const head = `<script>var isInside = true</script>${await application(site, source.replace('data-size="invisible"', ""))}`;
    const { page, widget } = await open(t, HCAPTCHA, body(content(box(HCAPTCHA))), { head });
    await start(widget);
    for (const step of ["down", "down", "up"]) await page.keyboard[step]("Escape");
    assert.equal(await page.locator("#go").isVisible(), true);
    assert.equal(await stateOf(widget), "idle");
    await page.keyboard.press("Escape");
    await page.locator("#go").waitFor({ state: "hidden" });
  });
}

test("the help link in the dialog opens once", async (t) => {
  const { page, widget } = await open(t, HCAPTCHA, content(CONTAINER));
  await widget.waitFor({ state: "attached" });
  await page.click("#go");
  const opened = page.context().waitForEvent("page");
  await part(widget, "help").click();
  await opened;
  await answerByMouse(widget);
  assert.equal(page.context().pages().length, 2);
});

test("a double click that closes the dialog does not reach the page beneath", async (t) => {
  const cover = `<div style="position: fixed; inset: 0; z-index: -1" onclick="calls.push('page')"></div>`;
  const { page, widget } = await open(t, HCAPTCHA, content(CONTAINER) + cover);
  await widget.waitFor({ state: "attached" });
  await page.click("#go");
  await waitForState(widget, "solving");
  const { x, y } = await part(widget, "close").boundingBox();
  await page.mouse.dblclick(x + 10, y + 10);
  await waitForState(widget, "idle");
  assert.deepEqual(await callsOf(page), []);
});

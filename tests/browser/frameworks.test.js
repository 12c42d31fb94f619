// The bare element in React and Vue. tests/npm has the package's components, and the examples that use them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { application, inReact } from "./frameworks/bundle.js";
import { setUp, solve, waitForState } from "./support/index.js";

const { server, site, visit } = await setUp();

/** Each binds the id to its state, shows it in an <output>, and has a button that empties it. */
const BINDINGS = {
  "React's value and onChange": `
    import { useState } from "react";
    function App() {
      const [id, setId] = useState("");
      return <>
        <sudoku-captcha value={id} onChange={(event) => setId(event.currentTarget.value)} />
        <output>{id}</output><button onClick={() => setId("")}>Empty</button>
      </>;
    }
    ${inReact("<App />")}`,
  "Vue's v-model": `
    import { createApp } from "vue/dist/vue.esm-bundler.js";
    createApp({
      data: () => ({ id: "" }),
      template: \`<sudoku-captcha v-model="id" /><output>{{ id }}</output><button @click="id = ''">Empty</button>\`,
      compilerOptions: { isCustomElement: (tag) => tag === "sudoku-captcha" },
    }).mount("main");`,
};

async function passAndEmpty(page, widget) {
  await page.locator("output").getByText(await solve(widget)).waitFor();
  await page.getByText("Empty").click();
  await waitForState(widget, "idle");
}

for (const [binding, source] of Object.entries(BINDINGS)) {
  const app = application(site, source);

  test(`with ${binding}, the application gets the id and resets the widget for the next time`, async (t) => {
    const { page, widget } = await visit(t, "", { head: await app });
    await passAndEmpty(page, widget);
    await passAndEmpty(page, widget);
    assert.deepEqual(page.logs.filter((line) => !line.includes("DevTools")), []);
  });

  test(`with ${binding}, the widget's script may come after the application`, async (t) => {
    const { page, widget } = await visit(t, "", { script: await app });
    await widget.waitFor({ state: "attached" });
    await page.addScriptTag({ url: `${server.url}/widget.js` });
    await passAndEmpty(page, widget);
  });
}

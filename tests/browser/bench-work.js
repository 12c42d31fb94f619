// How long the widget's proof of work takes in Chromium. Needs `npm ci --prefix tests/browser`, but no server.
//
//   node tests/browser/bench-work.js [--parts 8] [--difficulty 500] [--iterations 1000] [--runs 5] [--fallback]
//
// --fallback measures the JavaScript that pages on plain HTTP use in place of WebCrypto.
import { parseArgs } from "node:util";
import { chromium } from "playwright-core";
import { launchOptions } from "./support/browser.js";
import { serveWidgetSource, startSite } from "./support/site.js";

const defaults = { parts: "8", difficulty: "500", iterations: "1000", runs: "5" };
const options = Object.fromEntries(Object.entries(defaults).map(([name, value]) => [name, { type: "string", default: value }]));
const { fallback, ...values } = parseArgs({ options: { ...options, fallback: { type: "boolean" } } }).values;
const [parts, difficulty, iterations, runs] = Object.keys(defaults).map((name) => {
  if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a positive whole number`);
  return Number(values[name]);
});

const site = await startSite();
serveWidgetSource(site);
const browser = await chromium.launch(launchOptions());
const page = await browser.newPage();
await page.goto(site.serve("").replace("localhost", fallback ? "shop.test" : "localhost"));
const session = await browser.newBrowserCDPSession();

async function cpuSeconds() {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo.filter(({ type }) => type === "renderer").reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

const cpuBefore = await cpuSeconds();
const results = [];
for (let run = 0; run < runs; run++) {
  const work = { algorithm: "pbkdf2-sha256", seed: `seed-${run}`, iterations, parts, difficulty };
  results.push(await page.evaluate(async (work) => {
    const { prove } = await import("/source/work.js");
    const began = performance.now();
    let tries = 0;
    await prove(work, { load: (file) => import(`/source/lazy/${file}`) }, new AbortController().signal, () => tries++);
    return { tries, seconds: (performance.now() - began) / 1000 };
  }, work));
}
const cpu = (await cpuSeconds()) - cpuBefore;
const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
const rate = total("tries") / total("seconds");

console.log(`Chromium ${browser.version()}, ${fallback ? "JavaScript" : "WebCrypto"}, ${iterations} iterations a try`);
console.log(`runs: ${results.map(({ seconds }) => `${seconds.toFixed(2)} s`).join(", ")}`);
console.log(`${Math.round(rate)} tries a second; ${Math.round(total("tries") / cpu)} a CPU-second`);
console.log(`${parts} parts at difficulty ${difficulty}: ${((parts * difficulty) / rate).toFixed(2)} s on average`);
await browser.close();
site.stop();

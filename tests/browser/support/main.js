// Runs the given test files, two at a time, in one shared browser.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chromium } from "playwright-core";
import { launchOptions } from "./browser.js";

const browser = await chromium.launchServer({ ...launchOptions(), host: "127.0.0.1" });
const tests = spawn(process.execPath, ["--test", "--test-concurrency=2", "--test-reporter=spec", "--test-timeout=600000", ...process.argv.slice(2)], {
  env: { ...process.env, SHARED_BROWSER: browser.wsEndpoint() },
  stdio: "inherit",
});
const [code] = await once(tests, "exit");
await browser.close();
process.exitCode = code ?? 1;

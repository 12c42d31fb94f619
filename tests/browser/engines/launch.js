// Starts Firefox and WebKit. Playwright drives only its own builds of them, so this speaks WebDriver
// to the distribution's. Both give { version, goto, run, perform, close }.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../support/port.js";

const TIMEOUT = 120_000;

/** The first truthy result of `attempt`, which may throw until then. */
export async function eventually(what, attempt) {
  let cause;
  for (const deadline = Date.now() + TIMEOUT; Date.now() < deadline; await sleep(100)) {
    const result = await attempt().catch((error) => void (cause = error));
    if (result) return result;
  }
  throw new Error(`gave up waiting for ${what}`, { cause });
}

/** Starts child processes with a temporary home folder. `close` ends them all and removes it. */
async function createSandbox() {
  const home = await mkdtemp(join(tmpdir(), "sudoku-captcha-"));
  const children = [];
  return {
    home,
    async start(command, args, env = {}) {
      const options = { env: { PATH: process.env.PATH, HOME: home, ...env }, stdio: ["ignore", "pipe", "ignore"], detached: true };
      const child = spawn(command, args, options);
      await once(child, "spawn");
      children.push(child);
      child.stdout.resume();
      return child;
    },
    async close() {
      for (const child of children.splice(0).reverse()) {
        if (child.exitCode !== null || child.signalCode) continue;
        // The whole group, since a browser is many processes.
        process.kill(-child.pid);
        await once(child, "exit");
      }
      await rm(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** Makes a browser's launch function from `open`, and cleans up at once if `open` fails. */
const launcher = (open) => async () => {
  const sandbox = await createSandbox();
  try {
    const { version, send } = await open(sandbox);
    return {
      version,
      goto: (url) => send("goto", { url }),
      /** Runs a function in the page, and waits for its promise. */
      run: (code, ...args) => send("run", { script: `return (${code})(...arguments)`, args }),
      /** Sends real input: WebDriver actions of one type, "pointer" or "key". */
      perform: (type, actions) => send("perform", { actions: [{ type, id: type, actions }] }),
      close: sandbox.close,
    };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
};

// With no name resolved, nothing that Firefox does in the background leaves the machine.
const FIREFOX_PREFERENCES = {
  "marionette.port": 0,
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "dom.push.connection.enabled": false,
  "extensions.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
};

/** Debian has no geckodriver, so this uses Marionette, the protocol behind it: `length:JSON` on TCP. */
function marionette(port) {
  const socket = connect(port, "127.0.0.1");
  const chunks = socket[Symbol.asyncIterator]();
  let buffer = Buffer.alloc(0);

  async function receive() {
    for (;;) {
      const start = buffer.indexOf(":") + 1;
      const end = start + parseInt(buffer.subarray(0, start));
      if (buffer.length >= end) {
        const message = JSON.parse(buffer.subarray(start, end));
        buffer = buffer.subarray(end);
        // All but the greeting are [type, id, error, result].
        if (Array.isArray(message)) return message;
        continue;
      }
      const { value, done } = await chunks.next();
      if (done) throw new Error("Firefox hung up");
      buffer = Buffer.concat([buffer, value]);
    }
  }

  socket.on("error", () => {}); // `receive` reports it.
  return async (command, parameters) => {
    const request = JSON.stringify([0, 1, `WebDriver:${command}`, parameters]);
    socket.write(`${Buffer.byteLength(request)}:${request}`);
    const [, , error, result] = await receive();
    if (error) throw new Error(`${error.error}: ${error.message}`);
    return result;
  };
}

export const firefox = launcher(async ({ home, start }) => {
  const preferences = Object.entries(FIREFOX_PREFERENCES).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`);
  await writeFile(join(home, "user.js"), preferences.join("\n"));
  await start(process.env.FIREFOX ?? "firefox-esr", ["--headless", "--marionette", "--no-remote", "--profile", home], {
    MOZ_REMOTE_SETTINGS_DEVTOOLS: "1",
    MOZ_CRASHREPORTER_DISABLE: "1",
  });
  const call = marionette(await eventually("Firefox", async () => Number(await readFile(join(home, "MarionetteActivePort")))));
  const { capabilities } = await call("NewSession", { timeouts: { script: TIMEOUT } });
  const commands = { goto: "Navigate", run: "ExecuteScript", perform: "PerformActions" };
  return { version: capabilities.browserVersion, send: async (name, body) => (await call(commands[name], body))?.value };
});

// WebKitGTK has no headless mode, and its MiniBrowser does no networking of its own.
export const webkit = launcher(async ({ start }) => {
  const screen = await start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x1024x24"]);
  const [display] = await once(screen.stdout, "data", { signal: AbortSignal.timeout(TIMEOUT) });
  const port = await freePort();
  await start("WebKitWebDriver", [`--port=${port}`], {
    DISPLAY: `:${parseInt(display)}`,
    NO_AT_BRIDGE: "1",
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
  });
  await eventually("WebKitWebDriver", async () => (await fetch(`http://127.0.0.1:${port}/status`)).ok);

  async function call(path, body) {
    const reply = await fetch(`http://127.0.0.1:${port}/${path}`, { method: "POST", body: JSON.stringify(body) });
    const { value } = await reply.json();
    if (!reply.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }

  const { sessionId, capabilities } = await call("session", { capabilities: { alwaysMatch: { timeouts: { script: TIMEOUT } } } });
  const paths = { goto: "url", run: "execute/sync", perform: "actions" };
  return { version: capabilities.browserVersion, send: (name, body) => call(`session/${sessionId}/${paths[name]}`, body) };
});

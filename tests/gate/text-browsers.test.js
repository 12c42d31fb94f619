// The wait without JavaScript, in real text browsers.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createWorkspace } from "../software/support/workspace.js";
import { setUpProxies } from "./support/each-proxy.js";

const [{ application, scenario }, home] = await Promise.all([setUpProxies(), createWorkspace()]);
const WAIT_SECONDS = 1;
let terminals = 0;

/** Runs a command in a terminal. The returned function presses some keys, and waits until the screen shows a text. */
function terminal(t, command) {
  const socket = home.path(`tmux-${terminals++}`);
  const tmux = (...args) => home.run("tmux", "-S", socket, ...args);
  tmux("new-session", "-d", "-x", "120", "-y", "30", command);
  t.after(() => tmux("kill-server"));
  const screen = () => tmux("capture-pane", "-p");
  return async (keys, text) => {
    if (keys.length) tmux("send-keys", ...keys);
    for (const deadline = Date.now() + 60_000; !screen().includes(text); await sleep(50)) {
      assert.ok(Date.now() < deadline, `"${text}" is not in:\n${screen()}`);
    }
  };
}

for (const { name, command, question, press, back, reload } of [
  { name: "Lynx", command: "lynx -accept_all_cookies -nopause", question: "Show the 401 message body?", press: ["Enter"], back: "u", reload: "C-r" },
  { name: "w3m", command: "w3m -o ssl_ca_file=$SSL_CERT_FILE", press: ["Tab", "Enter"], back: "B", reload: "R" },
]) {
  const limits = `no_puzzle_wait = ${WAIT_SECONDS}\nno_puzzle_work = 0.001`;
  scenario(`${name} waits, goes back, and gets its page`, { limits }, async ({ url, certificate }, t) => {
    const type = terminal(t, `export SSL_CERT_FILE=${certificate}; exec ${command} ${url}/wiki`);
    if (question) await type([], question);
    await type(question ? ["y"] : [], "Verify without a puzzle");
    await type(press, "press the button below");
    await sleep(WAIT_SECONDS * 1000 + 50);
    await type(press, "Go back to the page");
    await type([back], "press the button below");
    await type([back], "Verify without a puzzle");
    await type([reload], "The application");
    assert.deepEqual(application.take().map((request) => request.url), ["/wiki"]);
  });
}

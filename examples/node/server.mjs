// A sign-up form behind sudoku-captcha, with Node's standard library alone.
//
// Make keys with `sudoku-captcha new-site --env 127.0.0.1`, start the service with those variables,
// and give the same keys to this:
//
//     CAPTCHA_SITEKEY=… CAPTCHA_SECRET=… node examples/node/server.mjs

import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const { CAPTCHA_URL: service = "http://127.0.0.1:8080", CAPTCHA_SITEKEY: sitekey, CAPTCHA_SECRET: secret } = process.env;
if (!sitekey || !secret) throw new Error("Set CAPTCHA_SITEKEY and CAPTCHA_SECRET.");
const FIELD = "sudoku-captcha-response";
const MAX_BODY = 16 * 1024;

/** @typedef {[status: number, body: string]} Page */

/** @type {(fields: URLSearchParams) => Promise<Page>} */
async function signUp(fields) {
  const id = fields.get(FIELD) ?? "";

  // Verifying spends the id, so rules that anyone may know come first, and the form goes back with
  // the id unspent. What a bot could learn from (a taken name, a login) must wait until after.
  if ((fields.get("password") ?? "").length < 12) {
    return [422, form("Choose a password of at least 12 characters.", id)];
  }
  if (!(await isSolved(id))) return [403, form("Please solve the puzzle.")];

  return [200, "<p>Welcome!</p>"];
}

/** @param {string} id */
async function isSolved(id) {
  const reply = await fetch(`${service}/verify`, {
    method: "POST",
    body: new URLSearchParams({ secret, response: id }),
    signal: AbortSignal.timeout(10_000),
  });
  if (!reply.ok) throw new Error(`cannot verify: HTTP ${reply.status}`);
  const verdict = await reply.json();
  return verdict.success && verdict.action === "signup";
}

function form(message = "", unspentId = "") {
  const escaped = unspentId.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const captcha = unspentId
    ? `<input type="hidden" name="${FIELD}" value="${escaped}">`
    : `<sudoku-captcha sitekey="${sitekey}" action="signup"></sudoku-captcha>`;
  return `<script src="${service}/widget.js" defer></script>
<form method="post">
  <p role="alert">${message}</p>
  <p><label>Password <input type="password" name="password"></label></p>
  ${captcha}
  <p><button>Sign up</button></p>
</form>`;
}

/** @type {(request: import("node:http").IncomingMessage) => Promise<Page>} */
async function pageFor(request) {
  if (request.method !== "POST") return [200, form()];
  if (!(Number(request.headers["content-length"]) <= MAX_BODY)) return [413, form("That was too much.")];
  try {
    return await signUp(new URLSearchParams(await text(request)));
  } catch (error) {
    console.error(error);
    return [503, form("Please try again in a moment.")];
  }
}

const server = createServer(async (request, response) => {
  const [status, body] = await pageFor(request);
  response.writeHead(status, { "Content-Type": "text/html; charset=utf-8" });
  response.end(`<!doctype html><html lang="en"><title>Sign up</title>${body}`);
});
server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () => {
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
});

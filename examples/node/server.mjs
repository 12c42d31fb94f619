// A sign-up form behind sudoku-captcha, with Node's own HTTP server.
//
// Make keys with `sudoku-captcha new-site --env 127.0.0.1`, start the service with those variables,
// and give the same keys to this:
//
//     npm install --prefix examples/node
//     CAPTCHA_SITEKEY=… CAPTCHA_SECRET=… node examples/node/server.mjs

import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { verify } from "sudoku-captcha/server";

const { CAPTCHA_URL: service = "http://127.0.0.1:8080", CAPTCHA_SITEKEY: sitekey, CAPTCHA_SECRET: secret } = process.env;
if (!sitekey || !secret) throw new Error("Set CAPTCHA_SITEKEY and CAPTCHA_SECRET.");
const FIELD = "sudoku-captcha-response";
const MAX_BODY = 16 * 1024;
const MESSAGES = new Map([
  ["email-rate-limited", "This address was used too often. Please try again tomorrow."],
  ["email-blocked", "We cannot accept this address. Please use another."],
]);

/** @typedef {[status: number, body: string]} Page */

/** @type {(fields: URLSearchParams) => Promise<Page>} */
async function signUp(fields) {
  const id = fields.get(FIELD) ?? "";
  const email = fields.get("email") ?? "";

  // Verifying spends the id, so rules that anyone may know come first, and the form goes back with
  // the id unspent. What a bot could learn from (a taken name, a login) must wait until after.
  if (!email.includes("@")) return [422, form("Enter your email address.", id)];
  if ((fields.get("password") ?? "").length < 12) {
    return [422, form("Choose a password of at least 12 characters.", id)];
  }

  const result = await verify({ endpoint: service, secret, response: id, email, action: "signup" });
  if (result.success) return [200, "<p>Welcome!</p>"];
  if (result.reason === "rejected") return [403, form(MESSAGES.get(result.code) ?? "Please solve the puzzle.")];
  console.error(`cannot verify: ${result.message}`);
  return [503, form("Please try again in a moment.")];
}

function form(message = "", unspentId = "") {
  const escaped = unspentId.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const captcha = unspentId
    ? `<input type="hidden" name="${FIELD}" value="${escaped}">`
    : `<sudoku-captcha sitekey="${sitekey}" action="signup"></sudoku-captcha>`;
  return `<script src="${service}/widget.js" defer></script>
<form method="post">
  <p role="alert">${message}</p>
  <p><label>Email <input type="email" name="email" required></label></p>
  <p><label>Password <input type="password" name="password"></label></p>
  ${captcha}
  <p><button>Sign up</button></p>
</form>`;
}

/** @type {(request: import("node:http").IncomingMessage) => Promise<Page>} */
async function pageFor(request) {
  if (request.method !== "POST") return [200, form()];
  if (!(Number(request.headers["content-length"]) <= MAX_BODY)) return [413, form("That was too much.")];
  // Reading fails if the visitor hangs up.
  return signUp(new URLSearchParams(await text(request).catch(() => "")));
}

const server = createServer(async (request, response) => {
  const [status, body] = await pageFor(request);
  response.writeHead(status, { "Content-Type": "text/html; charset=utf-8" });
  response.end(`<!doctype html><html lang="en"><title>Sign up</title>${body}`);
});
server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1", () => {
  console.log(`listening on http://127.0.0.1:${server.address().port}`);
});

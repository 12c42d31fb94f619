import assert from "node:assert/strict";
import { once } from "node:events";
import { Agent, request } from "node:https";
import { text } from "node:stream/consumers";
import { CALM } from "../../browser/support/index.js";

/** The headers of a browser that opens a page. */
export const NAVIGATION = { "user-agent": CALM.userAgent, accept: "text/html", "sec-fetch-mode": "navigate", "sec-fetch-dest": "document" };

/** A program that talks to a proxy. Unlike `fetch`, it sends paths and headers as they are given, and from any address of loopback. */
export function client(port, ca, key) {
  const connection = { host: "127.0.0.1", port, servername: "localhost", agent: new Agent({ ca, keepAlive: true }) };

  async function ask(path, { from = "127.0.0.2", body, method = body ? "POST" : "GET", headers } = {}) {
    const sent = request({ ...connection, localAddress: from, method, path, headers: { host: `localhost:${port}`, ...headers } });
    const [reply] = await once(sent.end(body), "response");
    return { status: reply.statusCode, headers: reply.headers, body: await text(reply) };
  }

  const post = (path, fields, options) => ask(`/.captcha/${path}`, {
    ...options,
    body: JSON.stringify(fields),
    headers: { origin: `https://localhost:${port}`, "user-agent": CALM.userAgent, "content-type": "application/json", ...options?.headers },
  });

  async function earnId() {
    const { token } = JSON.parse((await post("challenge", { sitekey: key, method: "silent" })).body);
    return JSON.parse((await post("answer", { token, work: Array(8).fill(0) })).body).verification_id;
  }

  const redeem = (id, options) => post(`gate/${key}/pass`, { verification_id: id }, options);

  /** Passes as a calm visitor, and returns the header that shows the pass. */
  async function earnPass() {
    const reply = await redeem(await earnId());
    assert.equal(reply.status, 204, reply.body);
    return { cookie: reply.headers["set-cookie"][0].split(";")[0] };
  }

  const status = async (path, options) => (await ask(path, options)).status;
  return { ask, status, post, earnId, redeem, earnPass };
}

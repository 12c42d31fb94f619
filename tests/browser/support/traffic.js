// Requests as the widget sends them, from any address. The server must trust 127.0.0.1 as its proxy.
import assert from "node:assert/strict";
import { pbkdf2Sync } from "node:crypto";

function solveWork({ seed, iterations, parts, difficulty }) {
  return Array.from({ length: parts }, (_, part) => {
    let number = 0;
    while (pbkdf2Sync(seed, `${part}:${number}`, iterations, 4, "sha256").readUInt32BE() >= 2 ** 32 / difficulty) number++;
    return number;
  });
}

export function client(server, address, headers = {}) {
  async function post(path, body) {
    const sent = { origin: "http://localhost", "user-agent": "Mozilla/5.0", "x-forwarded-for": address, ...headers };
    return (await fetch(server.url + path, { method: "POST", headers: sent, body: JSON.stringify(body) })).json();
  }
  return {
    challenge: (body = {}) => post("/challenge", body),
    /** Passes a challenge that has no puzzle. */
    async pass({ token, work }) {
      const reply = await post("/answer", { token, work: solveWork(work) });
      assert.ok(reply.verification_id, JSON.stringify(reply));
      return reply;
    },
  };
}

/** Makes a page's widget come from the address that `address()` returns. */
export const comeFrom = (page, address) =>
  page.route(/\/(challenge|answer|status)$/, (route) => route.continue({ headers: { ...route.request().headers(), "x-forwarded-for": address() } }));

// Many visitors in little time: on a server from `startEasyConsole`, any numbers do the work.
import assert from "node:assert/strict";
import { startConsole } from "./console.js";
import { SCREENS, assertPageIsClean } from "./pages.js";
import { SECRET, SITEKEY } from "./server.js";

/** A server on which nobody gets a puzzle. */
export const startEasyConsole = (t, { limits, ...config } = {}) => startConsole(t, {
  limits: { busy_work: 0.001, max_work: 0.001, surge_work: 0.001, ...limits },
  rules: [{ name: "everybody", ranges: ["192.0.2.0/24", "203.0.113.0/24"], then: "silent" }],
  ...config,
});

const zeros = (work) => Array(work?.parts ?? 0).fill(0);

export function visitor(server, address, headers = {}) {
  const send = (path, body, more) => fetch(server.url + path, {
    method: "POST",
    headers: { origin: "http://localhost", "user-agent": "Mozilla/5.0", "x-forwarded-for": address, "x-forwarded-host": "localhost", ...headers, ...more },
    body: JSON.stringify(body),
  });
  const post = async (path, body) => (await send(path, body, { "content-type": "application/json" })).json();

  /** Resolves to an id, or else to the refusal. Does any work that is offered. */
  async function pass() {
    let challenge = await post("/challenge", {});
    const offer = challenge.error?.offer;
    if (offer) challenge = await post("/challenge", { paid: { offer: offer.id, work: zeros(offer.work) } });
    return challenge.error ? challenge : post("/answer", { token: challenge.token, work: zeros(challenge.work) });
  }

  return {
    ask: () => post("/challenge", {}),
    /** Resolves to "ok", or to the code of the refusal or the verdict. */
    async signUp(email) {
      const { verification_id, error } = await pass();
      return error?.code ?? (await post("/verify", { secret: SECRET, response: verification_id, email }))["error-codes"]?.[0] ?? "ok";
    },
    /** Earns the gate's cookie, and sends it from then on. */
    async getGatePass() {
      const reply = await send(`/gate/${SITEKEY}/pass`, { verification_id: (await pass()).verification_id });
      assert.equal(reply.status, 204);
      [headers.cookie] = reply.headers.get("set-cookie").split(";");
    },
    /** Resolves to the status of the gate's check. */
    request: async (uri, key = SITEKEY) => (await send(`/gate/${key}/check`, {}, { "x-forwarded-uri": uri, "x-forwarded-method": "GET" })).status,
  };
}

export async function repeat(times, act) {
  const results = [];
  for (let n = 0; n < times; n++) results.push(await act(n));
  return results;
}

/** Checks the page as it is now, on a light phone and on a dark desktop. */
export async function assertCleanOnEachScreen(page) {
  // axe waits on timers, which `openConsole` has stopped.
  await page.clock.resume();
  for (const { viewport, ...media } of SCREENS) {
    await page.setViewportSize(viewport);
    await page.emulateMedia(media);
    await assertPageIsClean(page);
    const overflowing = await page.locator(".card, .notice").evaluateAll((all) => all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent.slice(0, 30)));
    assert.deepEqual(overflowing, []);
  }
}

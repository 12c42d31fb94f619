import assert from "node:assert/strict";
import { after, test } from "node:test";
import { inspect } from "node:util";
import { runInNewContext } from "node:vm";
import { bundle } from "../browser/frameworks/bundle.js";
import { SECRET, form, setUp, solve } from "../browser/support/index.js";
import { createProject, installPackage, runCommonJs } from "./support/install.js";
import { mailboxConfig } from "./support/mailboxes.js";
import { answer, faultyProxy } from "./support/proxy.js";

const { server, site, visit } = await setUp({ test_keys: true, rules: [{ name: "local", ranges: "127.0.0.0/8", then: "flag" }] });
const installed = await createProject().run('export * from "sudoku-captcha/server";');

const { widget } = await visit({ after }, form('<sudoku-captcha action="signup" cdata="cart-7"></sudoku-captcha>'));
async function newId() {
  await widget.evaluate((element) => element.reset());
  return solve(widget);
}

/** Every result is also checked for the secret. */
async function verify(options) {
  const result = await installed.verify({ endpoint: server.url, secret: SECRET, response: "made-up", ...options });
  assert.ok(!inspect(result, { depth: null, showHidden: true }).includes(SECRET));
  return result;
}

async function outcome(options) {
  const { success, reason, code } = await verify(options);
  return success === true ? "success" : `${reason} ${code}`;
}

const proxy = (...faults) => faultyProxy(site, server, ...faults);

test("an id succeeds once, with all that the service knows of it", async () => {
  const response = await newId();
  const { solvedAt, ...pass } = await verify({ response });
  assert.deepEqual(pass, { success: true, hostname: "localhost", action: "signup", cdata: "cart-7", method: "puzzle", rules: ["local"] });
  assert.ok(solvedAt >= performance.timeOrigin - 1000 && solvedAt <= Date.now());
  assert.equal(await outcome({ response }), "rejected timeout-or-duplicate");
});

test("a remembered pass says how its receipt was earned", async (t) => {
  const { server, widget } = await visit(t, form(), { config: { site: { remember: 600 } } });
  await solve(widget);
  const response = await widget.evaluate((element) => {
    element.reset();
    return element.execute();
  });
  const { method, firstMethod } = await verify({ endpoint: server.url, response });
  assert.deepEqual({ method, firstMethod }, { method: "remembered", firstMethod: "puzzle" });
});

test("a mailbox that is limited or blocked is rejected, also after a lost reply", async (t) => {
  const { server, widget } = await visit(t, form(), { config: mailboxConfig() });
  const loseReply = ({ response, forward }) => forward().then(() => response.destroy());
  const signUp = async (email, endpoint = server.url) => {
    await widget.evaluate((element) => element.reset());
    return outcome({ endpoint, response: await solve(widget), email });
  };
  assert.equal(await signUp("ann+1&x=y#@shop.test", faultyProxy(site, server, loseReply).endpoint), "success");
  assert.equal(await signUp(["ANN@shop.test", "ANN@shop.test"]), "rejected email-rate-limited");
  assert.equal(await signUp("ann@spam.test"), "rejected email-blocked");
  for (const nothing of [null, ""]) assert.equal(await signUp(nothing), "success");
});

test("an email that is not one short text is rejected without a request", async () => {
  const { endpoint, requests } = proxy();
  for (const email of [["a@shop.test", "b@shop.test"], [null, "a@shop.test"], [["a@shop.test"]], { to: "a@shop.test" }, new Blob([]), 0, "x".repeat(1001)]) {
    assert.equal(await outcome({ endpoint, email }), "rejected invalid-input-email", inspect(email));
  }
  assert.deepEqual(requests, []);
});

test("of many calls at once with one id, one succeeds", async () => {
  const response = await newId();
  const outcomes = await Promise.all(Array.from({ length: 8 }, () => outcome({ response })));
  assert.deepEqual(outcomes.sort(), [...Array(7).fill("rejected timeout-or-duplicate"), "success"]);
});

test("it checks the hostname and the action", async () => {
  const CASES = [
    [{ hostname: "LocalHost", action: "signup" }, "success"],
    [{ hostname: ["shop.test", "localhost"] }, "success"],
    [{ hostname: "localhost.test" }, "rejected hostname-mismatch"],
    [{ hostname: "" }, "rejected hostname-mismatch"],
    [{ action: "login" }, "rejected action-mismatch"],
    [{ action: "" }, "rejected action-mismatch"],
  ];
  for (const [expected, wanted] of CASES) assert.equal(await outcome({ response: await newId(), ...expected }), wanted, inspect(expected));
});

test("an international hostname may be written as people read it", async (t) => {
  const config = { site: { hostnames: ["bücher.test"] } };
  const { widget: own, server: service } = await visit(t, form(), { config, host: "bücher.test" });
  assert.equal(await outcome({ endpoint: service.url, response: await solve(own), hostname: "Bücher.test" }), "success");
});

test("what cannot be an id is rejected without a request", async () => {
  const { endpoint, requests } = proxy();
  const id = await newId();
  for (const response of [undefined, null, "", [], ["", ""]]) assert.equal(await outcome({ endpoint, response }), "rejected missing-input-response");
  for (const response of [[id, "other"], ["", id], [[id]], { toString: () => id }, new Blob([id]), 1, true, `${id}&idempotency_key=x`, `${id}\n`, "\ud800", "x".repeat(20_000)]) {
    assert.equal(await outcome({ endpoint, response }), "rejected invalid-input-response");
  }
  assert.deepEqual(requests, []);
});

test("a field that was sent twice counts as one", async () => {
  const id = await newId();
  assert.equal(await outcome({ response: [id, id] }), "success");
  assert.equal(await outcome({ response: [id] }), "rejected timeout-or-duplicate");
});

test("require() gives the same function, also on a Node that cannot require an ES module", async () => {
  const options = JSON.stringify({ endpoint: server.url, secret: SECRET, response: await newId() });
  const source = `require("sudoku-captcha/server").verify(${options}).then(({ success }) => console.log(success))`;
  assert.equal(runCommonJs(createProject().folder, source), "true");
});

test("a bundle for an edge platform needs only the web's globals, and the fetch options that all of them have", async () => {
  const code = await bundle('export * from "sudoku-captcha/server";', installPackage(), { conditions: ["workerd"], format: "iife", globalName: "edge" });
  const used = [];
  const spy = (url, options) => (used.push(...Object.keys(options), options.redirect), fetch(url, options));
  const edge = runInNewContext(`${code}; edge`, { AbortSignal, URL, URLSearchParams, crypto, setTimeout, fetch: spy });
  assert.equal((await edge.verify({ endpoint: server.url, secret: SECRET, response: await newId() })).success, true);
  assert.deepEqual(used.sort(), ["body", "headers", "manual", "method", "redirect", "signal"]);
});

test("a made-up id is the visitor's failure, a wrong secret is the site's, and neither is retried", async () => {
  const { endpoint, requests } = proxy();
  assert.equal(await outcome({ endpoint }), "rejected invalid-input-response");
  assert.equal(await outcome({ endpoint, secret: `${SECRET}0` }), "misconfigured invalid-input-secret");
  assert.equal(requests.length, 2);
});

test("the test secrets work", async () => {
  const outcomes = [1, 2, 3].map((last) => outcome({ secret: `0x${"0".repeat(39)}${last}`, response: "XXXX.DUMMY.TOKEN.XXXX" }));
  assert.deepEqual(await Promise.all(outcomes), ["success", "rejected invalid-input-response", "rejected timeout-or-duplicate"]);
});

test("wrong options are reported without a request", async () => {
  const { endpoint, requests } = proxy();
  const WRONG = {
    endpoint: [undefined, null, "", SECRET, "/captcha", "localhost:8080", `${endpoint}?${SECRET}`, endpoint.replace("//", `//user:${SECRET}@`), Symbol()],
    secret: [undefined, "", Buffer.from(SECRET)],
    hostname: [null, [], [1]],
    action: [null, ["signup"]],
    timeout: [0, NaN, Infinity, "3000"],
    retries: [-1, 0.5, Infinity],
    hostName: ["localhost"],
  };
  for (const [option, values] of Object.entries(WRONG)) {
    for (const value of values) assert.equal(await outcome({ endpoint, [option]: value }), "misconfigured invalid-options", `${option}: ${inspect(value)}`);
  }
  for (const options of [undefined, null, SECRET]) assert.equal((await installed.verify(options)).code, "invalid-options");
  assert.deepEqual(requests, []);
});

test("the endpoint may have a sub-path and a last slash", async () => {
  const { endpoint, requests } = proxy();
  assert.equal(await outcome({ endpoint: `${endpoint}/`, response: await newId() }), "success");
  assert.equal(requests[0].path, "/verify");
  assert.equal(await outcome({ endpoint: `${server.url}/nothing-here` }), "misconfigured unexpected-reply");
});

const LOSSES = {
  "the connection is cut": (response) => response.destroy(),
  "the reply is cut short": (response, text) => response.writeHead(200, { "content-length": text.length }).write(text.slice(0, 20), () => response.destroy()),
  "the proxy gives 504": (response) => response.writeHead(504).end(),
};
for (const [loss, lose] of Object.entries(LOSSES)) {
  test(`when the service has spent the id and ${loss}, the retry succeeds and a second call does not`, async () => {
    const fault = async ({ response, forward }) => lose(response, await forward());
    const { endpoint, requests } = proxy(fault, fault);
    const response = await newId();
    assert.equal(await outcome({ endpoint, response }), "success");
    assert.equal(await outcome({ endpoint, response }), "rejected timeout-or-duplicate");
    assert.deepEqual(requests.map(({ key }) => key === requests[0].key), [true, true, true, false]);
    assert.deepEqual(requests[0].fields, ["secret", "response"]);
  });
}

test("a reply that never comes or never ends times out, and is retried", async () => {
  for (const stall of [() => {}, ({ response }) => response.write('{"success":true')]) {
    assert.equal(await outcome({ endpoint: proxy(stall).endpoint, timeout: 100, retries: 0 }), "unavailable timeout");
  }
  const { endpoint } = proxy(({ forward }) => forward());
  assert.equal(await outcome({ endpoint, response: await newId(), timeout: 1000, retries: 10 }), "success");
});

test("a service that stays down is unavailable after three tries", async () => {
  await Promise.all([408, 429, 500, 503].map(async (status) => {
    const { endpoint, requests } = proxy(...Array(3).fill(answer(status)));
    assert.deepEqual([await outcome({ endpoint }), requests.length], ["unavailable server-error", 3]);
  }));
  assert.equal(await outcome({ endpoint: proxy(({ response }) => response.destroy()).endpoint, retries: 0 }), "unavailable network-error");
});

test("a redirect is not followed", async () => {
  const target = proxy();
  for (const status of [301, 302, 307, 308]) {
    const { endpoint } = proxy(answer(status, "", { location: `${target.endpoint}/verify` }));
    assert.equal(await outcome({ endpoint }), "misconfigured unexpected-reply");
  }
  assert.deepEqual(target.requests, []);
});

test("nothing but a well-formed success with status 200 passes", async () => {
  const real = await server.verify(await newId());
  const given = (status, body) => outcome({ endpoint: proxy(answer(status, body)).endpoint, retries: 0 });
  assert.equal(await given(200, JSON.stringify(real)), "success");
  assert.equal(await given(503, JSON.stringify(real)), "unavailable server-error");
  for (const status of [201, 403]) assert.equal(await given(status, JSON.stringify(real)), "misconfigured unexpected-reply");

  const changes = [
    ...["true", 1, false, undefined].map((success) => ({ success })),
    ...["challenge_ts", "hostname", "action", "cdata", "method"].flatMap((field) => [{ [field]: undefined }, { [field]: 1 }]),
    { challenge_ts: "soon" }, { first_method: 1 }, { rules: "local" }, { "error-codes": ["internal-error"] }, { "error-codes": null },
  ];
  const bodies = ["", "<!doctype html><h1>Welcome</h1>", "null", "true", "[]", '{"success":true}'];
  for (const body of [...bodies, ...changes.map((change) => JSON.stringify({ ...real, ...change }))]) {
    assert.equal(await given(200, body), "misconfigured unexpected-reply", body);
  }
});

test("a proxy that echoes the request does not put the secret in the result", async () => {
  for (const status of [200, 400, 502]) {
    for (const wrap of [String, (body) => JSON.stringify({ success: false, "error-codes": [body] })]) {
      const { endpoint } = proxy(({ response, body }) => response.writeHead(status, body).end(wrap(body)));
      assert.equal((await verify({ endpoint, retries: 0 })).success, false);
    }
  }
});

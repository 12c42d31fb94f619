// What programs meet at the gate, and what they try, behind each proxy.
import assert from "node:assert/strict";
import { test } from "node:test";
import { freePort } from "../browser/support/port.js";
import { NAVIGATION } from "./support/client.js";
import { setUpProxies } from "./support/each-proxy.js";
import { disguises, readings } from "./support/paths.js";
import { startProxy } from "./support/proxies.js";

const { service, application, scenario } = await setUpProxies();
const pair = await Promise.all([service.key, service.otherKey].map((key) => startProxy("nginx", { ...service, key }, application.address)));
const closedPort = await freePort();
const arrivals = () => application.take().map(({ url }) => url);

// Google publishes its crawler's addresses in this form.
service.write("crawler.json", JSON.stringify({ creationTime: "2026-01-01T00:00:00", prefixes: [{ ipv6Prefix: "2001:db8::/64" }, { ipv4Prefix: "127.0.7.0/24" }] }));
const [CRAWLER, BLOCKED] = ["127.0.7.9", "127.0.8.9"];
const RULES = `
  [lists]
  crawler = "crawler.json"
  [[rule]]
  list = "crawler"
  then = "admit"
  [[rule]]
  ranges = "${BLOCKED}"
  then = "block"`;

scenario("a script gets a line of text, whatever it calls itself and asks for", {}, async ({ ask }) => {
  for (const [path, options] of [
    ["/", {}],
    ["/", { headers: { "user-agent": "curl/8.5.0", accept: "*/*" } }],
    ["/style.css", { headers: { ...NAVIGATION, accept: "text/css", "sec-fetch-mode": "no-cors", "sec-fetch-dest": "style" } }],
    ["/archive/main.zip", { headers: { "user-agent": "Wget/1.21" } }],
    ["/api/notes", { body: "a".repeat(20_000) }],
    ["/api/notes/1", { method: "DELETE" }],
  ]) {
    const { status, headers, body } = await ask(path, options);
    assert.deepEqual([status, headers["content-type"], headers["www-authenticate"]], [401, "text/plain; charset=utf-8", "SudokuCaptcha"], path);
    assert.match(body, /^[^\n]*Open it in a browser[^\n]*\n$/);
  }
  assert.deepEqual([(await ask("/", { method: "HEAD" })).status, (await ask("/robots.txt")).status, arrivals()], [401, 200, ["/robots.txt"]]);
});

scenario("one id gives one pass, which serves its budget from any address and no more", { gate: "requests = 8" }, async ({ status, earnId, redeem }) => {
  const id = await earnId();
  const replies = await Promise.all(Array.from({ length: 5 }, () => redeem(id)));
  assert.deepEqual(replies.map((reply) => reply.status).sort(), [204, 410, 410, 410, 410]);
  const [cookie, ...attributes] = replies.flatMap((reply) => reply.headers["set-cookie"] ?? []).join().split("; ");
  assert.deepEqual(attributes.filter((each) => !each.includes("=")).sort(), ["HttpOnly", "Secure"]);

  const statuses = [];
  // Eight pages, one that is refused, and then the reserve of two.
  for (let n = 0; n < 12; n++) statuses.push(await status("/", { from: `127.0.${n}.3`, headers: { ...(n < 9 && NAVIGATION), cookie } }));
  assert.deepEqual(statuses, [...Array(8).fill(200), 401, 200, 200, 401]);
  assert.equal(arrivals().length, 10);
});

scenario("a body reaches the application whole, however it is sent", {}, async ({ status, earnPass }) => {
  const [pass, body] = [await earnPass(), "0123456789".repeat(300_000)];
  for (const headers of [{}, { "transfer-encoding": "chunked" }, { expect: "100-continue" }]) {
    assert.equal(await status("/upload?to=a%2Fb", { method: "PUT", body, headers: { ...pass, ...headers } }), 200);
    assert.deepEqual(application.take().map((got) => [got.method, got.url, got.body === body]), [["PUT", "/upload?to=a%2Fb", true]]);
  }
});

scenario("a search engine is known by its published list, and not by its name", { top: RULES }, async ({ status }) => {
  const headers = { "user-agent": "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)" };
  assert.deepEqual([await status("/a", { headers, from: CRAWLER }), await status("/b", { headers }), arrivals()], [200, 401, ["/a"]]);
});

scenario("a block shuts out the holder of a pass, and shows its reference", { top: RULES }, async ({ ask, earnPass }) => {
  const pass = await earnPass();
  const [page, line] = [await ask("/", { from: BLOCKED, headers: { ...NAVIGATION, ...pass } }), await ask("/robots.txt", { from: BLOCKED })];
  assert.deepEqual([page.status, line.status, arrivals()], [403, 403, []]);
  assert.match(page.body, /<html.*does not accept requests.*Reference:? \w{8}/s);
  assert.match(line.body, /has blocked this request\. Reference: \w{8}/);
});

scenario("a visitor's own forwarding headers change nothing", { top: RULES, gate: 'open = ["@git"]' }, async ({ ask, status, post, earnId, redeem, earnPass }) => {
  const forged = {
    "x-forwarded-uri": "/robots.txt", "x-original-uri": "/robots.txt", "x-original-url": "/robots.txt", "x-replaced-path": "/robots.txt",
    "x-forwarded-prefix": "/.well-known", "x-forwarded-method": "POST", "x-forwarded-host": "other.example", "x-forwarded-proto": "http",
    "x-forwarded-for": CRAWLER, "x-real-ip": CRAWLER, forwarded: `for=${CRAWLER}`, x_forwarded_for: CRAWLER, "sudoku-captcha-refusal": "blocked",
  };
  // A proxy drops the headers that Connection names, and might drop its own with them.
  const dropped = { connection: "close, X-Forwarded-For, X-Forwarded-Uri, X-Forwarded-Host, X-Forwarded-Method" };
  const [pass, plain] = [await earnPass(), await ask("/")];
  for (const headers of [forged, dropped, ...Object.entries(forged).map((entry) => Object.fromEntries([entry]))]) {
    // This path is open to a POST.
    const { status: refused, body } = await ask("/repo/git-upload-pack", { headers });
    const others = [await status("/", { from: BLOCKED, headers }), (await post("challenge", { sitekey: service.key }, { from: BLOCKED, headers })).status];
    assert.deepEqual([refused, body, others, arrivals()], [401, plain.body, [403, 403], []], JSON.stringify(headers));
  }
  assert.equal(await status("/", { headers: { ...forged, ...pass } }), 200);
  assert.equal((await redeem(await earnId(), { headers: forged })).status, 204);

  assert.equal(await status("/robots.txt", { headers: { "x-original-url": "/secret", "x-rewrite-url": "/secret" } }), 200);
  assert.doesNotMatch(JSON.stringify(application.take().at(-1).headers), /secret/);
});

scenario("only what the page needs is mounted", { top: `console_token = "${"5f1c9a7e3b2d4c6f8a0e".repeat(2)}"\ndemo = true` }, async ({ ask, status, earnPass }) => {
  const headers = { ...(await earnPass()), "x-forwarded-uri": "/robots.txt" };
  for (const route of ["console", "console/api/sites", "verify", "recaptcha/api/siteverify", "healthz", "demo", `gate/${service.key}/check`, `gate/${service.key}/page`]) {
    assert.notEqual((await fetch(`http://${service.address}/${route}`)).status, 404, route);
    for (const path of [route, `/${route}`, `widget/../${route}`, `widget/..%2f${route}`, `${route}?/widget.js`, route.replace(/c|v/, (letter) => `%${letter.charCodeAt(0).toString(16)}`)]) {
      const reply = await ask(`/.captcha/${path}`, { headers });
      assert.ok(reply.status === 404 || arrivals().length === 1, `${path} got ${reply.status} ${reply.body}`);
    }
  }
  for (const path of ["check", "page", "metrics"]) assert.ok((await status(`/.captcha/${path}`, { headers })) === 404 || arrivals().length === 1, path);
});

for (const [name, gate, target, decoys] of [
  ["one path", 'paths = ["/user/login"]', "/user/login", ["/explore", "/assets/a.css", "/.captcha/widget.js"]],
  ["all but the open paths", 'open = ["@git", "@feeds", "/api/*"]', "/ada/notes/blame", ["/api/v1", "/.well-known/a", "/ada.atom", "/a/info/refs?service=git-upload-pack", "/.captcha/widget.js"]],
]) {
  scenario(`with ${name} gated, no spelling reaches a gated page`, { gate }, async ({ status }) => {
    for (const decoy of decoys) assert.equal(await status(decoy), 200, decoy);
    const paths = disguises(target, decoys, 200);
    const leadsThere = (path) => readings(path).includes(target);
    assert.ok(paths.filter(leadsThere).length > 100);
    for (const path of paths) await status(path);
    assert.deepEqual(arrivals().filter(leadsThere), []);
  });
}

scenario("the gate is shut while the service is down, and opens again by itself", {}, async ({ status, earnPass }) => {
  const headers = await earnPass();
  await service.stop();
  for (const options of [{ headers }, { headers, body: "a" }, { headers: NAVIGATION }]) assert.ok((await status("/", options)) >= 500);
  assert.ok((await status("/robots.txt")) >= 500);
  assert.deepEqual(arrivals(), []);
  await service.start();
  assert.equal(await status("/", { headers: await earnPass() }), 200);
});

scenario("a failed store gives 503, and says so", { top: `store = "redis://127.0.0.1:${closedPort}"` }, async ({ ask }) => {
  const [page, line] = [await ask("/", { headers: NAVIGATION }), await ask("/")];
  assert.deepEqual([page.status, line.status, line.headers["retry-after"], arrivals()], [503, 503, "1", []]);
  assert.match(page.body, /<html.*not responding.*Reference: \w{8}/s);
  assert.match(line.body, /Try again shortly\. Reference: \w{8}/);
});

scenario("a trial admits everybody", { gate: "enforce = false" }, async ({ status }) => {
  assert.deepEqual([await status("/a"), await status("/b", { headers: NAVIGATION }), arrivals()], [200, 200, ["/a", "/b"]]);
});

test("one service gates two applications, and a pass opens only its own", async () => {
  await service.start();
  const statuses = [];
  for (const issuer of pair) {
    const headers = await issuer.earnPass();
    for (const proxy of pair) statuses.push(await proxy.status("/", { headers }));
  }
  assert.deepEqual(statuses, [200, 401, 401, 200]);
});

// Who gets into the console, and what may appear in it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { TOKEN, figuresOf, loaded, lookUp, openConsole, refresh, rowsOf, showScreen, startConsole } from "./support/console.js";
import { SECRET, SITEKEY, delayReply, pauseClock, setUp, solve } from "./support/index.js";
import { mountUnderSubPath } from "./support/pages.js";
import { client } from "./support/traffic.js";

const { server: trial, site, newPage } = await setUp({ site: null, limits: { base_work: 0.01 } });

const signInForm = (page) => page.getByRole("heading", { name: "Sign in" });

async function assertSignedOut(page) {
  await signInForm(page).waitFor();
  assert.doesNotMatch(await page.content(), /192\.0\.2|localhost|7d3c1f5e/);
  assert.deepEqual(await page.evaluate(() => [history.state, ...[...document.querySelectorAll("#token, #query, #target")].map(({ value }) => value)]), [null, "", "", ""]);
}

test("the trial's link opens the console, where a newcomer sees their own first pass", async (t) => {
  const page = await newPage(t);
  await pauseClock(page);
  await page.goto(await trial.logged(/open (http\S+#token=\S+)\s/));
  const demo = new URL(await page.getByRole("link", { name: "Open the demo" }).getAttribute("href"), page.url());
  assert.equal(page.url(), `${trial.url}/console?site=&screen=overview&window=1h`);

  const other = await newPage(t);
  await other.goto(`${demo}?distortion=off`);
  await solve(other.locator("sudoku-captcha"));
  await other.getByRole("button", { name: "Sign up" }).click();
  await other.locator(".verdict.verified").waitFor();
  await refresh(page);
  assert.deepEqual((await figuresOf(page)).slice(0, 4), ["Started | 1 | visit", "Passed | 1 | 100% of visits", "Verified | 1 | 100% of passes", "Gave up | 0% | 0 of 1 visit"]);
  assert.equal(await page.locator("#verdict").innerText(), "No problems found");
  assert.equal(await page.locator("#welcome").innerText(), "");
  await showScreen(page, "Figures");
  assert.deepEqual(await rowsOf(page, "Sites"), ["The demo | 1 | 1 | 1 | 0"]);

  await page.getByRole("link", { name: "Add a site" }).click();
  assert.match(await page.locator("#site-facts").innerText(), /^No site can be made here\..*init/s);
  assert.equal(await page.locator("#site-form").isVisible(), false);
});

test("only the right token signs in, a reload stays signed in, and signing out leaves nothing", async (t) => {
  const server = await startConsole(t);
  await client(server, "192.0.2.1").challenge();
  const page = await newPage(t);
  await page.goto(`${server.url}/console`);
  await assertSignedOut(page);
  for (const wrong of ["wrong", "wröng ✓"]) {
    await page.getByLabel("Token", { exact: true }).fill(wrong);
    await page.keyboard.press("Enter");
    await page.getByRole("alert").getByText("does not accept this token").waitFor();
  }
  await page.getByLabel("Token", { exact: true }).fill(TOKEN);
  await page.keyboard.press("Enter");
  await loaded(page);
  await showScreen(page, "Visitors");
  await page.reload();
  await loaded(page);
  assert.deepEqual(await page.evaluate(() => [document.cookie, localStorage.length, sessionStorage.length]), ["", 0, 0]);

  // The link adds a history entry, so the token is in two.
  await Promise.all([page.waitForResponse(/summary/), page.evaluate((token) => (location.hash = `token=${token}`), TOKEN)]);
  assert.equal(page.url(), `${server.url}/console?site=${SITEKEY}&screen=visitors&window=1h`);
  const late = await delayReply(page, "/explain");
  await page.getByLabel("Reference, IP").fill("192.0.2.1");
  await page.keyboard.press("Enter");
  await late.arrived;
  await page.getByRole("button", { name: "Sign out" }).click();
  await late.release();
  await page.goBack();
  await assertSignedOut(page);
  await page.reload();
  await assertSignedOut(page);
});

test("after signing out, Back does not sign in from an earlier load of the page", async (t) => {
  const server = await startConsole(t);
  const page = await openConsole(await newPage(t), server.url);
  await page.goto(`${server.url}/console#token=${TOKEN}`);
  await loaded(page);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.goBack({ waitUntil: "commit" });
  await assertSignedOut(page);
});

test("a page from the back/forward cache signs out if a later one did", async (t) => {
  const server = await startConsole(t);
  const page = await openConsole(await newPage(t), server.url);
  // The driver loses hold of a page that really comes from that cache.
  await page.evaluate(() => {
    sessionStorage.setItem("sudoku-captcha:signed-out", "1");
    dispatchEvent(new PageTransitionEvent("pageshow", { persisted: true }));
  });
  await assertSignedOut(page);
});

test("an error while signing in leaves the token for another try", async (t) => {
  const server = await startConsole(t);
  const page = await newPage(t);
  await page.route("**/api/sites", (route) => route.fulfill({ status: 502 }), { times: 1 });
  await page.goto(`${server.url}/console#token=${TOKEN}`);
  await page.getByRole("alert").getByText("502").waitFor();
  await page.keyboard.press("Enter");
  await loaded(page);
});

test("a dialog keeps neither the duration nor the late reply of the one before", async (t) => {
  const server = await startConsole(t);
  await client(server, "192.0.2.1").challenge();
  const page = await openConsole(await newPage(t), server.url, "?screen=networks");
  const [dialog, seconds] = [page.getByRole("dialog"), page.locator("#seconds")];
  await page.getByRole("button", { name: "Block 192.0.2.0/24" }).click();
  const usual = await seconds.inputValue();
  await seconds.selectOption({ index: (await seconds.locator("option").count()) - 1 });
  const late = await delayReply(page, "/blocks");
  await dialog.getByRole("button", { name: "Block", exact: true }).click();
  await late.arrived;
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await page.locator("#attack").click();
  await late.release();
  await page.locator("#toast").getByText("is blocked").waitFor();
  assert.deepEqual([await dialog.isVisible(), await seconds.inputValue()], [true, usual]);
});

test("once the token has changed, the page returns to the sign-in form", async (t) => {
  const server = await startConsole(t);
  await client(server, "192.0.2.1").challenge();
  const page = await openConsole(await newPage(t), server.url, "?screen=networks");
  await page.getByRole("button", { name: "Block 192.0.2.0/24" }).click();
  await server.stop();
  await startConsole(t, { listen: new URL(server.url).host, console_token: `new-${TOKEN}` });
  await page.clock.runFor(5000);
  await assertSignedOut(page);
  assert.equal(await page.getByRole("dialog").count(), 0);
});

test("under a sub-path, text stays text, nothing secret shows, and no request leaves the console", async (t) => {
  const markup = "<img src=x onerror=alert(1)>";
  const server = await startConsole(t, { site: { mode: "managed" }, rules: [{ name: markup, then: "flag" }] });
  const visitor = client(server, "192.0.2.77");
  const challenge = await visitor.challenge({ action: "__proto__", cdata: "private-cdata" });
  const { verification_id } = await visitor.pass(challenge);
  await server.verify(verification_id, "a-mistyped-secret-of-some-length");
  await server.verify(verification_id);
  await server.verify(verification_id);
  for (const origin of [`https://${markup}`, "https://other.test"]) await client(server, "192.0.2.77", { origin }).challenge();
  for (const field of ["action", "sitekey"]) await visitor.challenge({ [field]: markup });

  const url = mountUnderSubPath(site, server);
  const page = await newPage(t);
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await openConsole(page, url, "?site=&screen=figures");
  assert.deepEqual(await rowsOf(page, "Rules"), [`${markup} | then flag | 1`]);
  assert.deepEqual(await rowsOf(page, "Actions"), ["__proto__ | 1 | 1 | 1"]);
  const ofAllSites = await page.content();
  assert.ok((await (await lookUp(page, "198.51.100.1")).innerText()).includes(markup));
  await showScreen(page, "Figures");
  await page.getByRole("button", { name: "localhost" }).click();
  await showScreen(page, "Visitors");
  const content = ofAllSites + (await page.content());

  // The service refuses markup in a hostname or an action. The page must not depend on that.
  const fields = ["action", "hostname", "meaning", "reason", "network", "problem", "fix", "lines"];
  await page.route(/api\/(summary|setup|events)/, async (route) => {
    const reply = await (await route.fetch()).text();
    await route.fulfill({ json: JSON.parse(reply, (name, value) => (fields.includes(name) ? markup : value)) });
  });
  await refresh(page);
  for (const region of ["#checks pre", "#breakdowns code", "#networks th", "#events dd"]) assert.ok((await page.locator(region).allTextContents()).includes(markup), region);
  assert.equal(await page.locator("main img").count(), 0);

  for (const secret of [TOKEN.slice(0, 13), SECRET, "a-mistyped-secret", challenge.token, verification_id, "private-cdata", "192.0.2.77"]) assert.ok(!content.includes(secret), secret);
  assert.deepEqual(requested.filter((address) => !address.startsWith(`${url}/console`) || address.includes("token")), []);
  assert.deepEqual(page.logs, [], "no violation of the CSP, and no failed request");
});

test("the page cannot be framed, and runs no inline script", async (t) => {
  const page = await newPage(t);
  const [refusal] = await Promise.all([page.waitForEvent("requestfailed"), page.goto(site.serve(`<iframe src="${trial.url}/console"></iframe>`))]);
  assert.equal(refusal.failure().errorText, "net::ERR_BLOCKED_BY_RESPONSE");
  await page.goto(`${trial.url}/console`);
  await assert.rejects(page.addScriptTag({ content: "document.title = 'ran'" }), /Content Security Policy/);
});

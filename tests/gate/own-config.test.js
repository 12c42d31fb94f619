// The files of deploy/gate, with what a site may have beside them.
import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { startApplication } from "./support/application.js";
import { NAVIGATION } from "./support/client.js";
import { startProxy } from "./support/proxies.js";
import { createService } from "./support/service.js";

const [service, application] = await Promise.all([createService(), startApplication()]);
await service.start();
const nginx = await startProxy("nginx", service, application.address, {
  "location / {": `
    location ~ \\.js$ { return 410; }
    location ~ /\\. { deny all; }
    location /staff { auth_basic Staff; auth_basic_user_file /dev/null; }
    location /twice { try_files $uri /once; }
    location /once { try_files $uri @application; }
    location /custom { error_page 401 = /once; try_files $uri @application; }
    location @application { proxy_pass http://${application.address}; }
    location / {`,
});
const caddy = await startProxy("Caddy", service, application.address, { "handle {": "handle {\nrewrite * /index.php" });
beforeEach(async () => {
  await service.start({ gate: 'requests = 3\npaths = ["/twice", "/custom", "/login"]' });
  application.take();
});

test("nginx: internal redirects and the fetching of the page count nothing", async () => {
  const headers = { ...NAVIGATION, ...(await nginx.earnPass()) };
  const statuses = [];
  for (let n = 0; n < 4; n++) statuses.push(await nginx.status("/twice", { headers }));
  assert.deepEqual(statuses, [200, 200, 200, 401]);
});

test("nginx: the site's own error page does not lead past a refusal", async () => {
  assert.deepEqual([await nginx.status("/custom"), application.take()], [401, []]);
});

test("nginx: the site's own refusals keep their status, and are not taken for the gate's", async () => {
  const [hidden, staff] = [await nginx.ask("/.git/config", { headers: NAVIGATION }), await nginx.ask("/staff", { headers: NAVIGATION })];
  assert.deepEqual([hidden.status, staff.status, staff.headers["www-authenticate"]], [403, 401, 'Basic realm="Staff"']);
  assert.deepEqual([hidden.body, staff.body], [403, 401].map((status) => `This page is not available (error ${status}).\n`));
});

test("nginx: the site's rules for scripts and dot files leave the page's files alone", async () => {
  assert.deepEqual([await nginx.status("/app.js"), await nginx.status("/.captcha/widget.js")], [410, 200]);
});

test("nginx: a service that is down gives 503 and a sentence", async () => {
  await service.stop();
  const { status, body } = await nginx.ask("/login");
  assert.deepEqual([status, body], [503, "This page is not available (error 503).\n"]);
});

test("Caddy: the gate judges the path that was asked for, and not its rewrite", async () => {
  assert.deepEqual([await caddy.status("/login"), await caddy.status("/about")], [401, 200]);
  assert.deepEqual(application.take().map(({ url }) => url), ["/index.php"]);
});

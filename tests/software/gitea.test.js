import { copyFileSync } from "node:fs";
import { describe } from "node:test";
import { setUp } from "../browser/support/index.js";
import { recipe } from "./support/recipes.js";
import { testSignUp } from "./support/sign-up.js";
import { createWorkspace, downloaded } from "./support/workspace.js";

const browser = await setUp();
// Gitea refuses to run as root, and another user may be unable to read the repository.
const workspace = await createWorkspace({ unprivileged: true });
const gitea = workspace.path("gitea");
copyFileSync(downloaded("gitea/bin/gitea"), gitea);

const [settings] = recipe("Gitea", browser.server);
workspace.write("app.ini", `
WORK_PATH = ${workspace.folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${workspace.port}
ROOT_URL = ${workspace.url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
${settings}`);
await workspace.start(gitea, ["web", "--config", workspace.path("app.ini")]);

describe(`Gitea ${workspace.run(gitea, "--version").match(/[\d.]+/)}`, () => {
  testSignUp(browser, {
    url: `${workspace.url}/user/sign_up`,
    field: "g-recaptcha-response",
    async fillIn(page, name) {
      await page.fill("#user_name", name);
      await page.fill("#email", `${name}@shop.test`);
      for (const input of ["#password", "#retype"]) await page.fill(input, "four by four squares");
    },
    button: "Register Account",
    welcome: "Account was successfully created",
    refusal: "The CAPTCHA code is incorrect",
    hasAccount: async (name) => (await fetch(`${workspace.url}/api/v1/users/${name}`)).ok,
  });
});

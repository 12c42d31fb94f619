import { cpSync } from "node:fs";
import { describe } from "node:test";
import { setUp } from "../browser/support/index.js";
import { recipe } from "./support/recipes.js";
import { testSignUp } from "./support/sign-up.js";
import { createWorkspace, downloaded } from "./support/workspace.js";

const SOURCE = downloaded("mediawiki/usr/share/mediawiki");
const MODULES = { hCaptcha: "h-captcha-response", reCAPTCHA: "g-recaptcha-response" };

const browser = await setUp();

async function startWiki(module) {
  const workspace = await createWorkspace();
  const { folder, url } = workspace;
  const [edit, settings] = recipe(`With the ${module} module`, browser.server);
  cpSync(`${SOURCE}/extensions-core/ConfirmEdit`, workspace.path("extensions/ConfirmEdit"), { recursive: true });
  workspace.run("bash", "-ec", edit);

  workspace.run("php", `${SOURCE}/maintenance/install.php`, "--dbtype=sqlite", `--dbpath=${folder}/data`, `--confpath=${folder}`,
    `--server=${url}`, "--scriptpath=", "--skins=Vector", "--pass=only for this test", "Wiki", "Admin");
  workspace.write("LocalSettings.php", `${workspace.read("LocalSettings.php")}
    $wgPingback = false;
    $wgEnableEmail = false;
    $wgExtensionDirectory = '${folder}/extensions';
    // Debian's defaults for these are under /var.
    $wgCacheDirectory = '${folder}/cache';
    $wgUploadDirectory = '${folder}/images';
    $wgDBerrorLog = false;
    $wgDebugLogGroups = [];
    ${settings}`);
  await workspace.start("env", [`MW_CONFIG_FILE=${folder}/LocalSettings.php`, "php", "-S", `127.0.0.1:${workspace.port}`, "-t", SOURCE]);

  const query = async (terms) => (await (await fetch(`${url}/api.php?action=query&format=json&${terms}`)).json()).query;
  return { url, query, version: (await query("meta=siteinfo")).general.generator };
}

const wikis = {};
for (const module in MODULES) wikis[module] = await startWiki(module);

for (const [module, { url, query, version }] of Object.entries(wikis)) {
  describe(`${version}, with ConfirmEdit's ${module} module`, () => {
    testSignUp(browser, {
      url: `${url}/index.php?title=Special:CreateAccount`,
      field: MODULES[module],
      async fillIn(page, name) {
        await page.fill("#wpName2", name);
        for (const input of ["#wpPassword2", "#wpRetype"]) await page.fill(input, "four by four squares");
      },
      button: "Create your account",
      welcome: "Your account has been created",
      refusal: /you haven't solved the|missing CAPTCHA|CAPTCHA verification failed/,
      hasAccount: async (name) => "userid" in (await query(`list=users&ususers=${name}`)).users[0],
    });
  });
}

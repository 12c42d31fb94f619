import { rmSync } from "node:fs";
import { userInfo } from "node:os";
import { readFilledIn } from "../support/recipes.js";
import { createWorkspace, downloaded } from "../support/workspace.js";

// WordPress sends mail to each new user.
const NO_MAIL = ["-d", "sendmail_path=true"];

/** Starts a WordPress that is open for registration and has the must-use plugin, on a MariaDB of its own. */
export async function startWordPress(server) {
  const workspace = await createWorkspace();
  const { folder, url } = workspace;
  const socket = workspace.path("mariadb.sock");
  workspace.write("data/wordpress/db.opt", "");
  await workspace.start("mariadbd", ["--no-defaults", `--user=${userInfo().username}`, `--datadir=${folder}/data`,
    `--socket=${socket}`, "--skip-networking", "--skip-grant-tables"], { path: socket });

  workspace.run("cp", "-R", downloaded("wordpress/usr/share"), "share");
  const root = "share/wordpress";
  // Debian's link leads to /etc, and WordPress may write to this file.
  rmSync(workspace.path(`${root}/.htaccess`));
  workspace.write(`${root}/wp-content/mu-plugins/sudoku-captcha.php`, readFilledIn("examples/wordpress/sudoku-captcha.php", server));
  workspace.write(`${root}/wp-config.php`, `<?php
    const DB_HOST = 'localhost:${socket}', DB_NAME = 'wordpress', DB_USER = '', DB_PASSWORD = '';
    const WP_HOME = '${url}', WP_SITEURL = '${url}';
    const DISABLE_WP_CRON = true, AUTOMATIC_UPDATER_DISABLED = true;
    const WP_HTTP_BLOCK_EXTERNAL = true, WP_ACCESSIBLE_HOSTS = '127.0.0.1';
    $table_prefix = 'wp_';
    require_once ABSPATH . 'wp-settings.php';`);
  await workspace.start("php", [...NO_MAIL, "-S", `127.0.0.1:${workspace.port}`, "-t", root]);

  /** Runs PHP code inside WordPress, and returns what it printed. */
  const evaluate = (code, prelude = "") => workspace.run("php", ...NO_MAIL, "-r", `${prelude} require '${root}/wp-load.php'; ${code}`);
  evaluate(`require ABSPATH . 'wp-admin/includes/upgrade.php';
    wp_install('Blog', 'admin', 'admin@shop.test', false);
    update_option('users_can_register', 1);`, "const WP_INSTALLING = true;");

  return {
    url,
    evaluate,
    plugins: workspace.path(`${root}/wp-content/plugins`),
    version: evaluate("echo $wp_version;"),
    setOptions: (options) =>
      evaluate(`foreach (json_decode('${JSON.stringify(options)}', true) as $name => $value) update_option($name, $value);`),
    /** What `testSignUp` needs, apart from what depends on the plugin. */
    registration: {
      url: `${url}/wp-login.php?action=register`,
      async fillIn(page, name) {
        await page.fill("#user_login", name);
        await page.fill("#user_email", `${name}@shop.test`);
      },
      button: "Register",
      welcome: "Registration complete",
      hasAccount: (name) => evaluate(`echo json_encode((bool) username_exists('${name}'));`) === "true",
    },
  };
}

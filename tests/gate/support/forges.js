// Gitea and cgit, each with a repository whose one file holds MARKER.
import { copyFileSync } from "node:fs";
import { createWorkspace, downloaded } from "../../software/support/workspace.js";

export const MARKER = "Four by four squares";
export const [USER, PASSWORD] = ["ada", "a-long-password"];
export const GIT_IDENTITY = { GIT_AUTHOR_NAME: USER, GIT_COMMITTER_NAME: USER, EMAIL: "ada@example.com" };

/** Returns its `host:port`. The repository is /ada/notes. */
export async function startGitea() {
  // Gitea refuses to run as root, and another user may be unable to read the repository.
  const workspace = await createWorkspace({ unprivileged: true });
  const [gitea, config] = [workspace.path("gitea"), ["--config", workspace.path("app.ini")]];
  copyFileSync(downloaded("gitea/bin/gitea"), gitea);
  workspace.write("app.ini", `
WORK_PATH = ${workspace.folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${workspace.port}
ROOT_URL = https://localhost/
PUBLIC_URL_DETECTION = auto
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false`);
  await workspace.start(gitea, ["web", ...config]);
  workspace.run(gitea, "admin", "user", "create", "--username", USER, "--password", PASSWORD, "--email", GIT_IDENTITY.EMAIL, "--must-change-password=false", ...config);
  const reply = await fetch(`${workspace.url}/api/v1/user/repos`, {
    method: "POST",
    headers: { authorization: `Basic ${btoa(`${USER}:${PASSWORD}`)}`, "content-type": "application/json" },
    body: JSON.stringify({ name: "notes", description: MARKER, auto_init: true, readme: "Default", default_branch: "main" }),
  });
  if (!reply.ok) throw new Error(await reply.text());
  return `127.0.0.1:${workspace.port}`;
}

/** Returns the lines with which nginx serves it. The repository is /notes. */
export async function startCgit() {
  const workspace = await createWorkspace({ env: GIT_IDENTITY });
  workspace.write("notes/README.md", MARKER);
  workspace.run("git", "init", "--initial-branch=main", "notes");
  workspace.run("git", "-C", "notes", "add", ".");
  workspace.run("git", "-C", "notes", "commit", "--message=Begin");
  workspace.write("cgitrc", `virtual-root=/\nrepo.url=notes\nrepo.path=${workspace.path("notes/.git")}\n`);
  const socket = workspace.path("fcgiwrap.socket");
  await workspace.start("fcgiwrap", ["-s", `unix:${socket}`], { path: socket });
  return `
    include /etc/nginx/fastcgi_params;
    fastcgi_param SCRIPT_FILENAME /usr/lib/cgit/cgit.cgi;
    fastcgi_param CGIT_CONFIG ${workspace.path("cgitrc")};
    fastcgi_param PATH_INFO $uri;
    fastcgi_pass unix:${socket};`;
}

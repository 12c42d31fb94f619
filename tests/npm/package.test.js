// What the tarball holds, and its types.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bundle } from "../browser/frameworks/bundle.js";
import { PEERS, createProject, installPackage, repository } from "./support/install.js";

const installed = (path = "") => join(installPackage(), "node_modules/sudoku-captcha", path);
const read = (path) => readFileSync(path, "utf8");

test("it has the crate's version and licences, and brings no other package", () => {
  const { version, license } = JSON.parse(read(installed("package.json")));
  const ofCrate = (key) => read(repository("Cargo.toml")).match(new RegExp(`^${key} = "(.*)"`, "m"))[1];
  assert.deepEqual([version, license], [ofCrate("version"), ofCrate("license")]);
  assert.deepEqual(readdirSync(installed()).sort(), ["LICENSE-APACHE", "LICENSE-MIT", "README.md", "package.json", "src", "types"]);
  for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) assert.equal(read(installed(name)), read(repository(name)));
  assert.deepEqual(readdirSync(installed("..")).sort(), [".package-lock.json", "sudoku-captcha"]);
});

test("each entry point has one export, and no other file can be imported", async () => {
  const project = createProject(PEERS.newest);
  const exportsOf = async (entry) => Object.keys(await project.run(`export * from "sudoku-captcha${entry}";`));
  const names = await Promise.all(["", "/react", "/vue", "/server"].map(exportsOf));
  assert.deepEqual(names, [["loadWidget"], ["SudokuCaptcha"], ["SudokuCaptcha"], ["verify"]]);
  await assert.rejects(exportsOf("/src/controller.js"), { code: "ERR_PACKAGE_PATH_NOT_EXPORTED" });
});

test("the React entry point is marked as a client component", () => {
  assert.match(read(installed("src/react.js")), /^"use client";/);
});

test("verify() can be bundled for Node, and not for a browser", async () => {
  const build = (platform) => bundle('export * from "sudoku-captcha/server";', installPackage(), { platform, logLevel: "silent" });
  assert.match(await build("node"), /Idempotency-Key/);
  await assert.rejects(build("browser"), /Could not resolve "sudoku-captcha\/server"/);
});

for (const [age, peers] of Object.entries(PEERS)) {
  test(`a site's TypeScript and the React example fit the types, with the ${age} React and Vue`, () => {
    const { folder } = createProject(peers, "tests/npm/types", "examples/react");
    const resolution = age === "newest" ? ["--module", "nodenext"] : ["--module", "esnext", "--moduleResolution", "bundler"];
    const tsc = spawnSync(join(PEERS.newest, ".bin/tsc"), resolution, { cwd: folder, encoding: "utf8" });
    assert.equal(tsc.status, 0, tsc.error ?? tsc.stdout + tsc.stderr);
  });
}

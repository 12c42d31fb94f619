// Your own database goes here. This one is a file with a name on each line.

import { appendFileSync, readFileSync } from "node:fs";

/**
 * Returns false if the name is taken.
 * @param {string} name
 */
export async function createAccount(name) {
  const line = JSON.stringify(name);
  if (readFileSync("accounts.jsonl", { encoding: "utf8", flag: "a+" }).split("\n").includes(line)) return false;
  appendFileSync("accounts.jsonl", `${line}\n`);
  return true;
}

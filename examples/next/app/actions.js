"use server";

import { createAccount } from "./accounts.js";

/** @type {(previous: string, form: FormData) => Promise<string>} */
export async function signUp(_previous, form) {
  if (!(await isSolved(String(form.get("sudoku-captcha-response") ?? "")))) return "Please solve the puzzle.";
  return (await createAccount(String(form.get("name")))) ? "Welcome!" : "That name is taken.";
}

/** @param {string} id */
async function isSolved(id) {
  const reply = await fetch(`${process.env.CAPTCHA_URL}/verify`, {
    method: "POST",
    body: new URLSearchParams({ secret: process.env.CAPTCHA_SECRET, response: id }),
    signal: AbortSignal.timeout(10_000),
  });
  if (!reply.ok) throw new Error(`cannot verify: HTTP ${reply.status}`);
  const verdict = await reply.json();
  return verdict.success && verdict.action === "signup";
}

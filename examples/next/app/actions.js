"use server";

import { verify } from "sudoku-captcha/server";
import { createAccount } from "./accounts.js";

/** @type {(previous: string, form: FormData) => Promise<string>} */
export async function signUp(_previous, form) {
  const result = await verify({
    endpoint: process.env.NEXT_PUBLIC_CAPTCHA_URL,
    secret: process.env.CAPTCHA_SECRET,
    response: form.get("sudoku-captcha-response"),
    action: "signup",
  });
  if (!result.success) {
    if (result.reason === "rejected") return "Please solve the puzzle.";
    console.error(`cannot verify: ${result.message}`);
    return "Please try again in a moment.";
  }
  return (await createAccount(String(form.get("name")))) ? "Welcome!" : "That name is taken.";
}

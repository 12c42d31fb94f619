"use server";

import { verify } from "sudoku-captcha/server";
import { createAccount } from "./accounts.js";

const MESSAGES = new Map([
  ["email-rate-limited", "This address was used too often. Please try again tomorrow."],
  ["email-blocked", "We cannot accept this address. Please use another."],
]);

/** @type {(previous: string, form: FormData) => Promise<string>} */
export async function signUp(_previous, form) {
  const email = String(form.get("email") ?? "");
  if (!email.includes("@")) return "Enter your email address.";
  const result = await verify({
    endpoint: process.env.NEXT_PUBLIC_CAPTCHA_URL,
    secret: process.env.CAPTCHA_SECRET,
    response: form.get("sudoku-captcha-response"),
    email,
    action: "signup",
  });
  if (!result.success) {
    if (result.reason === "rejected") return MESSAGES.get(result.code) ?? "Please solve the puzzle.";
    console.error(`cannot verify: ${result.message}`);
    return "Please try again in a moment.";
  }
  return (await createAccount(String(form.get("name")))) ? "Welcome!" : "That name is taken.";
}

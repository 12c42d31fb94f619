"use client";

import { useActionState } from "react";
import { SudokuCaptcha } from "sudoku-captcha/react";
import { signUp } from "./actions.js";

// React resets the form after each action, and the widget with it.
export default function SignUp() {
  const [message, action, pending] = useActionState(signUp, "");
  return (
    <form action={action}>
      <label>
        Name <input name="name" required />
      </label>
      <label>
        Email <input type="email" name="email" required />
      </label>
      <SudokuCaptcha endpoint={process.env.NEXT_PUBLIC_CAPTCHA_URL} sitekey={process.env.NEXT_PUBLIC_CAPTCHA_SITEKEY} action="signup" />
      <button disabled={pending}>Sign up</button>
      <p role="status">{message}</p>
    </form>
  );
}

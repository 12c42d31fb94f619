// A sign-up form in React 18 or 19. docs/reference/npm.md says how to install the package.

import { type FormEvent, useRef, useState } from "react";
import { SudokuCaptcha, type SudokuCaptchaHandle } from "sudoku-captcha/react";

// The back end passes `email` to verify(), and replies to a refusal with its `code`.
const MESSAGES = new Map([
  ["email-rate-limited", "This address was used too often. Please try again tomorrow."],
  ["email-blocked", "We cannot accept this address. Please use another."],
]);

export function SignUp({ endpoint, sitekey }: { endpoint: string; sitekey: string }) {
  const captcha = useRef<SudokuCaptchaHandle>(null);
  const [message, setMessage] = useState("");

  // The widget holds the form until the visitor has passed, and then adds the id to it.
  async function send(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    setMessage("");
    const reply = await fetch("/sign-up", { method: "POST", body: new FormData(event.currentTarget) }).catch(() => null);
    const code = await reply?.text().catch(() => "");
    setMessage(reply?.ok ? "Welcome!" : (MESSAGES.get(code ?? "") ?? "That did not work. Please try again."));
    // An id is good once.
    captcha.current?.reset();
  }

  return (
    <form method="post" action="/sign-up" onSubmit={send}>
      <p>
        <label>
          Email <input type="email" name="email" required />
        </label>
      </p>
      <SudokuCaptcha ref={captcha} endpoint={endpoint} sitekey={sitekey} action="signup" />
      <p>
        <button>Sign up</button>
      </p>
      <p role="status">{message}</p>
    </form>
  );
}

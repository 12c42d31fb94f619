// A sign-up form in React 19. The page loads the widget, and static/types/react.d.ts types it:
//
//     <script src="https://captcha.example.com/widget.js" defer></script>

import { useState } from "react";

export function SignUp({ sitekey }: { sitekey: string }) {
  const [id, setId] = useState("");
  const [message, setMessage] = useState("");

  async function send(form: FormData) {
    const reply = await fetch("/sign-up", { method: "POST", body: form }).catch(() => null);
    setMessage(reply?.ok ? "Welcome!" : "That did not work. Please try again.");
    // An id is good once. An empty value resets the widget.
    setId("");
  }

  return (
    <form action={send}>
      <label>
        Email <input type="email" name="email" required />
      </label>
      {/* The element adds a `state` attribute, which a server does not render. */}
      <sudoku-captcha sitekey={sitekey} value={id} onChange={(event) => setId(event.currentTarget.value)} suppressHydrationWarning />
      <button disabled={!id}>Sign up</button>
      <p role="status">{message}</p>
    </form>
  );
}

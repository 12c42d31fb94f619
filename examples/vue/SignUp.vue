<!-- A sign-up form in Vue 3. docs/reference/npm.md says how to install the package. -->

<script setup>
import { SudokuCaptcha } from "sudoku-captcha/vue";
import { ref } from "vue";

defineProps({ endpoint: { type: String, required: true }, sitekey: { type: String, required: true } });

// The back end passes `email` to verify(), and replies to a refusal with its `code`.
const MESSAGES = new Map([
  ["email-rate-limited", "This address was used too often. Please try again tomorrow."],
  ["email-blocked", "We cannot accept this address. Please use another."],
]);

const email = ref("");
const id = ref("");
const message = ref("");

// The widget holds the form until the visitor has passed.
async function send() {
  message.value = "";
  const body = new URLSearchParams({ email: email.value, "sudoku-captcha-response": id.value });
  const reply = await fetch("/sign-up", { method: "POST", body }).catch(() => null);
  const code = await reply?.text().catch(() => "");
  message.value = reply?.ok ? "Welcome!" : (MESSAGES.get(code) ?? "That did not work. Please try again.");
  // An id is good once. Emptying it resets the widget.
  id.value = "";
}
</script>

<template>
  <form method="post" action="/sign-up" @submit.prevent="send">
    <p>
      <label>Email <input v-model="email" type="email" name="email" required /></label>
    </p>
    <SudokuCaptcha v-model="id" :endpoint="endpoint" :sitekey="sitekey" action="signup" />
    <p><button>Sign up</button></p>
    <p role="status">{{ message }}</p>
  </form>
</template>

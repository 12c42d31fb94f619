<!--
A sign-up form in Vue 3. The page loads the widget:

    <script src="https://captcha.example.com/widget.js" defer></script>

and the build tells Vue that it is not a component. In vite.config.js:

    vue({ template: { compilerOptions: { isCustomElement: (tag) => tag === "sudoku-captcha" } } })
-->

<script setup>
import { ref } from "vue";

defineProps({ sitekey: { type: String, required: true } });

const email = ref("");
const id = ref("");
const message = ref("");

async function send() {
  const body = new URLSearchParams({ email: email.value, "sudoku-captcha-response": id.value });
  const reply = await fetch("/sign-up", { method: "POST", body }).catch(() => null);
  message.value = reply?.ok ? "Welcome!" : "That did not work. Please try again.";
  // An id is good once. An empty value resets the widget.
  id.value = "";
}

function clearOldMessage() {
  if (id.value) message.value = "";
}
</script>

<template>
  <form @submit.prevent="send">
    <label>Email <input v-model="email" type="email" required /></label>
    <sudoku-captcha v-model="id" :sitekey="sitekey" @change="clearOldMessage" />
    <button :disabled="!id">Sign up</button>
    <p role="status">{{ message }}</p>
  </form>
</template>

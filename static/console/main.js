// Signs in and out, and connects the page's controls.

import { enableMeasures } from "./measures.js";
import { savedToken, savedView, saveToken, takeLinkedToken } from "./history.js";
import { connect, disconnect, messageOf } from "./api.js";
import { byId, enableCopyButtons } from "./code.js";
import { choose, refresh, refreshNow, scopes, stop, view } from "./dashboard.js";
import { inputById, onClick, onSubmit } from "./dom.js";
import { answerAgain, enableLookup, forgetQuestion } from "./lookup.js";
import { enableUnfolding } from "./parts.js";
import { enablePicker } from "./picker.js";
import { clearAll, render } from "./render.js";
import { directory, forgetSites, loadSites } from "./sites.js";

/** @type {string | undefined} The token, once the service has accepted it. */
let accepted;

/** @param {string} [token] */
function setToken(token) {
  accepted = token;
  saveToken(token);
  byId("sign-in").hidden = Boolean(token);
  for (const element of document.querySelectorAll("[data-signed-in]")) element.toggleAttribute("hidden", !token);
}

/** @param {string} token */
async function signIn(token) {
  render("sign-in-error");
  connect(token, signOut);
  try {
    await loadSites();
  } catch (error) {
    // The token was not rejected, so it stays in the form for another try.
    signOut(messageOf(error));
    inputById("token").value = token;
    return;
  }
  const wasTyped = byId("sign-in").contains(document.activeElement);
  setToken(token);
  inputById("token").value = "";
  choose(savedView(directory.sites.length === 1 ? directory.sites[0].key : ""));
  if (wasTyped) byId("site").focus();
}

/** @param {string} [reason] */
function signOut(reason) {
  disconnect();
  stop();
  forgetSites();
  forgetQuestion();
  clearAll();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const form of document.forms) form.reset();
  setToken(undefined);
  render("sign-in-error", reason);
  byId("token").focus();
}

onSubmit("sign-in", () => signIn(inputById("token").value.trim()));
byId("sign-out").onclick = () => signOut();
byId("window").onchange = ({ target }) => choose({ window: /** @type {HTMLInputElement} */ (target).value });
document.onvisibilitychange = () => accepted && refresh();

// The browser may keep a page that is signed in, and show it again on Back.
window.onpageshow = ({ persisted }) => persisted && !savedToken() && signOut();

// A link that is opened in this tab may change only the hash, and Back may return to an entry that has an old token.
window.onpopstate = () => {
  const linked = takeLinkedToken();
  if (linked) signIn(linked);
  else saveToken(accepted);
};

// Following these links would add history entries.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const section = document.querySelector(link.getAttribute("href") ?? "");
    section?.scrollIntoView();
    /** @type {HTMLElement | null | undefined} */ (section?.querySelector("input") ?? section?.querySelector("h2"))?.focus({ preventScroll: true });
  });
}

onClick("data-close", (_, button) => button.closest("dialog")?.close());
enableMeasures(scopes, () => {
  refreshNow();
  answerAgain();
});
enableCopyButtons();
enableLookup(() => view.site);
enablePicker((site) => choose({ site }));
enableUnfolding();

const token = takeLinkedToken() ?? savedToken();
if (token) signIn(token);
else signOut();

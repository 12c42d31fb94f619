// Shows snippets, and copies them.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Shows code with its strings highlighted.
 * @param {string} id
 * @param {string} code
 */
export function showCode(id, code) {
  const pieces = code.split(/("[^"]*")/).map((text, index) => (
    index % 2 ? Object.assign(document.createElement("b"), { textContent: text }) : text
  ));
  byId(id).replaceChildren(...pieces);
}

/** @param {Element} button */
async function copy(button) {
  const snippet = /** @type {HTMLElement} */ (button.nextElementSibling);
  let outcome = "Copied";
  try {
    await navigator.clipboard.writeText(snippet.textContent ?? "");
  } catch {
    // A page on plain HTTP has no clipboard.
    getSelection()?.selectAllChildren(snippet);
    outcome = "Selected";
  }
  button.textContent = byId("copied").textContent = outcome;
  setTimeout(() => {
    button.textContent = "Copy";
    byId("copied").textContent = "";
  }, 2000);
}

export function enableCopyButtons() {
  for (const button of document.querySelectorAll(".copy")) button.addEventListener("click", () => copy(button));
}

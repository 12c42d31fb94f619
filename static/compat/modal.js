/**
 * Shows an invisible widget's puzzle over the page, as the vendors do: sites put such a widget's
 * container anywhere, hidden or not, and leave it no room.
 */
export class Modal {
  #dialog = document.createElement("dialog");

  /**
   * @param {HTMLElement} content
   * @param {() => void} dismiss called on Escape, and on a click beside the content
   */
  constructor(content, dismiss) {
    const dialog = this.#dialog;
    dialog.style.cssText = "all:revert;padding:0;border:0;background:none;max-width:100%;max-height:100%";
    dialog.ariaLabel = "CAPTCHA";
    dialog.append(content);
    dialog.addEventListener("cancel", dismiss);
    dialog.addEventListener("click", (event) => event.target === dialog && dismiss());
  }

  show() {
    if (!this.#dialog.isConnected) document.body.append(this.#dialog);
    if (!this.#dialog.open) this.#dialog.showModal();
  }

  hide() {
    this.#dialog.close();
  }

  remove() {
    this.#dialog.remove();
  }
}

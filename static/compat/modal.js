/**
 * Shows an invisible widget's puzzle over the page, as the vendors do: sites put such a widget's
 * container anywhere, hidden or not, and leave it no room.
 */
export class Modal {
  #dialog = document.createElement("dialog");

  /**
   * @param {HTMLElement} content
   * @param {() => void} dismiss called on Escape. A click beside the content is too often a slip to count
   */
  constructor(content, dismiss) {
    const dialog = this.#dialog;
    dialog.style.cssText = "all:revert;padding:0;border:0;background:none;max-width:100%;max-height:100%";
    dialog.ariaLabel = "CAPTCHA";
    dialog.append(content);
    dialog.addEventListener("cancel", dismiss);
    // Such a click would also take the focus out of the puzzle.
    dialog.addEventListener("mousedown", (event) => event.target === dialog && event.preventDefault());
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

import { detach } from "../widget/dom.js";
import { createMarked } from "./marks.js";
import { isRendered, parentOf } from "./visibility.js";

const SITE_MODAL = "dialog, [popover], [aria-modal=true], [role=dialog], [role=alertdialog]";
/** What is inside these is lost to a screen reader, or disabled. */
const UNFIT_HOST = "[aria-hidden=true], [inert], fieldset, button, input";
const DIALOG_STYLE = "all:revert;padding:0;border:0;background:none;max-width:100%;max-height:100%;visibility:visible;pointer-events:auto";

/**
 * Shows the puzzle over the page, for a container that is invisible or hidden. The dialog is put as
 * near to the container as it can be shown, so that a site's modal around it takes it for its own.
 */
export class Modal {
  dialog = createMarked("dialog");
  isOpen = false;
  /** @type {Element | null} What had the focus before. */
  #opener = null;
  /** @type {ReturnType<typeof pageOf> | undefined} The one that the dialog was opened on. */
  #page;

  /** @param {() => void} dismiss called when the browser or the page closes the dialog */
  constructor(dismiss) {
    const { dialog } = this;
    dialog.style.cssText = DIALOG_STYLE;
    dialog.setAttribute("aria-label", "CAPTCHA");
    // Android's Back button, or a page that closes every dialog.
    dialog.addEventListener("close", () => this.isOpen && !dialog.open && dismiss());
  }

  /** Whether the dialog was removed with a page that the visitor has left without a page load. */
  get isLeftBehind() {
    const { body, path } = pageOf(this.dialog);
    return this.isOpen && !this.dialog.isConnected && (body !== this.#page?.body || path !== this.#page.path);
  }

  /**
   * Opens the dialog, or moves it if the page has removed or hidden what it was in.
   *
   * @param {HTMLElement} container
   * @returns {boolean} whether it had to be placed
   */
  show(container) {
    const { dialog } = this;
    // Some modals set these on whatever is added outside them.
    for (const name of ["inert", "aria-hidden"]) dialog.removeAttribute(name);
    // A dialog that has been moved along with its surroundings is still open, but no longer fixed over the page.
    const isInPlace = () => isRendered(dialog) && getComputedStyle(dialog).position === "fixed";
    if (this.isOpen && dialog.isConnected && (!dialog.open || isInPlace())) return false;
    if (!this.isOpen) [this.#opener, this.#page] = [focusedElement(container.ownerDocument), pageOf(container)];
    this.isOpen = true;
    for (const host of hostsFor(container, this.#opener)) {
      dialog.close();
      host.append(dialog);
      dialog.showModal();
      if (isRendered(dialog)) break;
    }
    return true;
  }

  hide() {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.dialog.close();
    detach(this.dialog);
    /** @type {HTMLElement | null} */ (this.#opener)?.focus({ preventScroll: true });
  }
}

/** @param {Element} element */
const pageOf = ({ ownerDocument: { body, location } }) => ({ body, path: location?.pathname });

/** @param {Document} document */
function focusedElement(document) {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/**
 * Where the dialog may go, the best place first.
 *
 * @param {HTMLElement} container
 * @param {Element | null} opener
 */
function hostsFor(container, opener) {
  // One container often serves the whole page, from outside the modal that the visitor is in.
  const modal = opener?.closest(SITE_MODAL);
  const { body } = container.ownerDocument;
  /** @type {Element[]} */
  let hosts = [];
  for (let node = modal && !modal.contains(container) ? modal : /** @type {Element | null} */ (container); node?.isConnected; node = parentOf(node)) {
    if (node === body) break;
    if (node.matches(UNFIT_HOST)) hosts = [];
    else if (isRendered(node)) hosts.push(node);
  }
  return [...hosts, body];
}

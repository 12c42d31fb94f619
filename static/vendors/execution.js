/** @import { Failure } from "../types/index.js" */

/** A wait for an id. Unlike the element's, it outlasts an error, since the visitor can try again. */
export class Execution {
  /** Whether the page asked, and so expects its callback even for an id that it has had. */
  isFromPage = false;
  /** @type {Failure | undefined} The error on display. */
  failure;
  /** @type {(id: string) => void} */
  resolve = () => {};
  /** Rejects with the error on display, or else an `AbortError`. */
  abort = () => {};
  /** @type {Promise<string>} */
  promise = new Promise((resolve, reject) => {
    this.resolve = resolve;
    this.abort = () => reject(this.failure ?? new DOMException("The widget was closed.", "AbortError"));
  });
}

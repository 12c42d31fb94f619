/** @import { Service } from "./api.js" */

/** For this long after the service has vouched for an id, it is sent without a check. */
const FRESH_MS = 5000;

/** The id that a pass has earned, and the checks that it is still good. */
export class Verification {
  #service;
  #signal;
  #onGone;
  #freshUntil = Date.now() + FRESH_MS;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #watchTimer;

  /**
   * @param {{ verification_id: string, expires_in: number }} reply
   * @param {Service} service
   * @param {AbortSignal} signal Aborts when the widget gives the id up.
   * @param {() => void} onGone Called if the service says that the id is spent or lost.
   */
  constructor(reply, service, signal, onGone) {
    this.id = reply.verification_id;
    /** In seconds. */
    this.lifetime = reply.expires_in;
    this.#service = service;
    this.#signal = signal;
    this.#onGone = onGone;
  }

  get isFresh() {
    return Date.now() < this.#freshUntil;
  }

  markFresh() {
    this.#freshUntil = Date.now() + FRESH_MS;
  }

  /** Asks whether the id is still good. Without an answer, the id is kept. */
  async confirm() {
    const reply = await this.#service.status(this.id, this.#signal).catch(() => {});
    if (reply && !reply.live) this.#onGone();
  }

  /** Confirms the id at ever longer intervals, for when a back end may be about to redeem it. */
  watch(delayMs = 300) {
    clearTimeout(this.#watchTimer);
    if (this.#signal.aborted) return;
    this.#watchTimer = setTimeout(() => {
      this.confirm();
      this.watch(delayMs * 1.5);
    }, delayMs);
  }
}

// Lets the tabs of one site share a pass: one of them earns it, and tells the others.

/** @returns {Promise<unknown>} */
const visibilityChange = () => new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

export class Tabs {
  #name;
  #channel;
  #release = () => {};

  /**
   * @param {string} name
   * @param {() => void} onNews Called when another tab may have earned the pass.
   */
  constructor(name, onNews) {
    this.#name = name;
    this.#channel = new BroadcastChannel(name);
    this.#channel.onmessage = onNews;
    // A frozen tab misses messages.
    document.addEventListener("visibilitychange", () => document.hidden || onNews());
  }

  /**
   * Waits until this tab is in view and no other has the turn, since a puzzle is of use only where the visitor looks.
   * @param {(goAhead: () => void) => void} onWaiting Called if another tab has the turn. `goAhead` ends the wait.
   */
  async takeTurn(onWaiting) {
    do {
      this.endTurn();
      while (document.hidden) await visibilityChange();
      if (await this.#lock({ ifAvailable: true })) return;
      const waiting = new AbortController();
      onWaiting(() => waiting.abort());
      await this.#lock({ signal: waiting.signal });
    } while (document.hidden);
  }

  endTurn() {
    this.#release();
  }

  announcePass() {
    this.#channel.postMessage("passed");
  }

  /**
   * @param {LockOptions} options
   * @returns {Promise<boolean>} False only if another tab holds the lock. Plain HTTP has no locks, and blocked storage refuses them.
   */
  #lock(options) {
    return new Promise((resolve) => {
      if (!navigator.locks) return resolve(true);
      /** @param {Lock | null} lock */
      const hold = (lock) => {
        resolve(!!lock);
        return lock && new Promise((release) => (this.#release = () => release(undefined)));
      };
      navigator.locks.request(this.#name, options, hold).catch(() => resolve(true));
    });
  }
}

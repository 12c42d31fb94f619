// The time played. It pauses while the tab is hidden.

export class Timer {
  #element;
  #running = false;
  #elapsed = 0;

  /** The time of the last tick, or null while paused. @type {number | null} */
  #lastTick = null;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    document.addEventListener("visibilitychange", () => this.#tick());
    setInterval(() => this.#tick(), 250);
  }

  get text() {
    const seconds = Math.floor(this.#elapsed / 1000);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }

  /** @param {boolean} running */
  run(running) {
    this.#running = running;
    this.#tick();
  }

  reset() {
    this.#elapsed = 0;
    this.#lastTick = null;
  }

  #tick() {
    const now = performance.now();
    this.#elapsed += now - (this.#lastTick ?? now);
    this.#lastTick = this.#running && !document.hidden ? now : null;
    if (this.#element.textContent !== this.text) this.#element.textContent = this.text;
  }
}

// Counts and shows a game's time. It pauses while the tab is hidden, and when the game is over.

/** @typedef {import("./game.js").Game} Game */

export class Timer {
  #element;

  /** @type {Game | undefined} */
  #game;

  /** The time of the last tick, or null while paused. @type {number | null} */
  #lastTick = null;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
    document.addEventListener("visibilitychange", () => this.tick());
    setInterval(() => this.tick(), 250);
  }

  get text() {
    const seconds = Math.floor((this.#game?.elapsed ?? 0) / 1000);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  }

  /**
   * Adds the time since the last tick to the game that was being timed.
   * @param {Game} [game] The game to time from now on.
   */
  tick(game = this.#game) {
    const now = Math.round(performance.now());
    if (this.#game) this.#game.elapsed += now - (this.#lastTick ?? now);
    this.#game = game;
    this.#lastTick = game && !game.over && !document.hidden ? now : null;
    if (this.#element.textContent !== this.text) this.#element.textContent = this.text;
  }
}

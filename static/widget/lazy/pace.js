// Judges whether a device will finish its proof of work in time. The widget loads this only if the work is long.

/** The speed is judged between these times: late enough for a fair sample, and early enough that giving up still saves time. */
const JUDGE_FROM_MS = 2500;
const JUDGE_UNTIL_MS = 20_000;
/** A longer gap between two hashes means that the tab was frozen, not that the device is slow. */
const MAX_GAP_MS = 1000;
/** Work is given up if it would take this many times the time that is left. */
const HOPELESS = 1.5;

/**
 * Returns a function to call at each hash, which says whether the work is hopeless.
 * @param {{ parts: number, difficulty: number }} work
 */
export function judgePace({ parts, difficulty }) {
  let workedMs = 0;
  let tries = 0;
  let lastTry = 0;
  /** @type {(progress: number, secondsLeft: number) => boolean} */
  return (progress, secondsLeft) => {
    const now = performance.now();
    if (tries++) workedMs += Math.min(now - lastTry, MAX_GAP_MS);
    lastTry = now;
    const secondsNeeded = (((1 - progress) * parts * difficulty) / tries) * (workedMs / 1000);
    return workedMs > JUDGE_FROM_MS && workedMs < JUDGE_UNTIL_MS && secondsNeeded > HOPELESS * secondsLeft;
  };
}

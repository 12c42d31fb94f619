// Keeps the page's state in `sessionStorage`, which lasts as long as the tab.

import { Timeline } from "./timeline.js";

/** @typedef {{ timeline: Timeline, notesMode: boolean }} State */

const KEY = "sudoku-captcha-play";
const VERSION = 1;

/** @param {State} state */
export function save(state) {
  try {
    // Removed first, so that a write that fails leaves no outdated state to be loaded.
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, JSON.stringify({ version: VERSION, ...state }));
  } catch {
    // Storage is blocked or full. The game goes on unsaved.
  }
}

/** @returns {State | undefined} Nothing if storage is blocked, empty, damaged or of another version. */
export function load() {
  try {
    const { version, timeline, notesMode } = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
    return version === VERSION ? { timeline: Timeline.parse(timeline), notesMode: notesMode === true } : undefined;
  } catch {
    return undefined;
  }
}

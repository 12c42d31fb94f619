// What the React and Vue components have in common.

import type { Failure, State, SudokuCaptchaAttributes, SudokuCaptchaElement } from "./element.js";

export interface CommonProps extends Omit<SudokuCaptchaAttributes, "endpoint" | "help-url"> {
  /** The service's URL, such as `https://captcha.example.com` or `/captcha`. */
  endpoint: string;
  /** For a Content Security Policy. By default, the nonce of the page's first script that has one. */
  nonce?: string;
  /** A link beside every puzzle and error, for a visitor who is stuck. */
  helpUrl?: string;
  /** Texts that replace those of the visitor's language, by key. */
  strings?: Record<string, string>;
}

export interface Callbacks {
  /** The id has changed. It is `""` after a reset or an expiry. */
  onChange?: (id: string) => void;
  onVerified?: (id: string) => void;
  onExpired?: () => void;
  onStateChange?: (state: State) => void;
  /** One of the widget's errors, or `"load-failed"` if its script did not load. */
  onError?: (failure: Failure) => void;
}

/** What a ref to the component holds. It is safe to use before the widget's script has loaded. */
export interface SudokuCaptchaHandle {
  /**
   * Resolves with an id that is still good, loading the script and opening the puzzle if need be. Rejects with an
   * error that has a `code`, or with an `AbortError` when the puzzle is closed, reset or removed.
   */
  execute(): Promise<string>;
  reset(): void;
  focus(): void;
  /** The element, once it is mounted and its script has loaded. */
  readonly element: SudokuCaptchaElement | null;
}

export type { Failure, State, SudokuCaptchaAttributes, SudokuCaptchaElement, SudokuCaptchaEventMap } from "./element.js";

/**
 * Loads `widget.js` from the service, unless the page has it already, and resolves once `<sudoku-captcha>` is defined.
 * If that fails, it rejects with an error whose `code` is `"load-failed"`, and a later call tries again.
 * On a server it does nothing.
 *
 * @param endpoint The service's URL, such as `https://captcha.example.com` or `/captcha`.
 */
export function loadWidget(
  endpoint: string,
  options?: {
    /** For a Content Security Policy. By default, the nonce of the page's first script that has one. */
    nonce?: string;
  },
): Promise<void>;

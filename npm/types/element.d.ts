// The <sudoku-captcha> element, which the service's widget.js defines.

export type State = "idle" | "loading" | "solving" | "working" | "checking" | "verified" | "expired" | "error";

export interface Failure {
  /** The service's error code, or `"offline"`, `"unavailable"`, `"too-slow"` or `"no-endpoint"`. */
  code: string;
  message: string;
  /** Seconds to wait, with `"rate-limited"`. */
  retryAfter?: number;
  /** The reference that the widget shows, such as `"K7QM2XPD"`. Only a refusal from the service has one. */
  ref?: string;
}

export interface SudokuCaptchaAttributes {
  sitekey?: string;
  /** The form field that holds the id; `sudoku-captcha-response` by default. */
  name?: string;
  /** Returned by `/verify`: at most 32 of `A-Za-z0-9_-`. */
  action?: string;
  /** Returned by `/verify`: at most 255 of `A-Za-z0-9_-`. */
  cdata?: string;
  lang?: string;
  theme?: "auto" | "light" | "dark";
  /** The service's URL, where the script is not loaded from there. */
  endpoint?: string;
  /** Show nothing until the form is sent, or until `execute()` is called. */
  open?: "submit" | "manual";
  /** Try for a pass without a puzzle when the visitor first touches the form, or with `"load"` at once. */
  auto?: boolean | "load";
  /** Never hold the form, also without an id. */
  optional?: boolean;
  disabled?: boolean;
  /** The id of a form elsewhere in the page. */
  form?: string;
  "help-url"?: string;
}

export interface SudokuCaptchaEventMap extends Omit<HTMLElementEventMap, "error" | "input"> {
  input: Event;
  verified: CustomEvent<{ id: string }>;
  /** The id expired, and `value` is empty again. */
  expired: Event;
  statechange: CustomEvent<{ state: State; previous: State }>;
  /** Does not bubble. */
  error: CustomEvent<Failure>;
}

interface Listeners {
  addEventListener<Type extends keyof SudokuCaptchaEventMap>(
    type: Type,
    listener: (this: SudokuCaptchaElement, event: SudokuCaptchaEventMap[Type]) => void,
    options?: boolean | AddEventListenerOptions,
  ): void;
  removeEventListener<Type extends keyof SudokuCaptchaEventMap>(
    type: Type,
    listener: (this: SudokuCaptchaElement, event: SudokuCaptchaEventMap[Type]) => void,
    options?: boolean | EventListenerOptions,
  ): void;
}

type ControlMembers = Pick<
  HTMLInputElement,
  "name" | "disabled" | "form" | "validity" | "validationMessage" | "willValidate" | "checkValidity" | "reportValidity" | "setCustomValidity"
>;

interface Members extends ControlMembers {
  readonly type: string;
  readonly labels: NodeList;
  optional: boolean;
  /** The verification id, or `""`. Assigning `""` resets a solved widget; anything else is ignored. */
  value: string;
  readonly state: State;
  /** Texts that replace those of the visitor's language, by key. */
  strings: Record<string, string>;
  reset(): void;
  /**
   * Resolves with an id that is still good, opening the puzzle if need be. Rejects with an error that
   * has a `code`, or with an `AbortError` when the puzzle is closed, reset or removed.
   */
  execute(): Promise<string>;
}

// An intersection, because an interface cannot give HTMLElement's `error` event another type.
export type SudokuCaptchaElement = Listeners & Members & HTMLElement;

declare global {
  interface HTMLElementTagNameMap {
    "sudoku-captcha": SudokuCaptchaElement;
  }
}

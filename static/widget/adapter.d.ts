// How a vendor's adapter steers the element. None of this is part of the public API.

import type { SudokuCaptchaElement } from "../types/index.js";
import type { SudokuCaptcha } from "./element.js";

/** Why the element would try for a silent pass: it has appeared or been reset, or the visitor has touched or sent its form. */
export type ProbeCause = "load" | "touch" | "submit";

/** The decisions that an element leaves to its `adapter`. */
export interface Adapter {
  /** Whether the element may try for a silent pass by itself. */
  mayProbe(cause: ProbeCause): boolean;
  /** Whether the element holds the submit that is under way until it has an id. This overrides `optional`. */
  holdsSubmit(): boolean;
  /** Takes over a submit that the element has held, once the visitor has passed. */
  resumeSubmit(submitter: HTMLElement | null): void;
}

export type AdaptedElement = SudokuCaptchaElement & Pick<SudokuCaptcha, "adapter" | "hasReceipt" | "trySilently">;

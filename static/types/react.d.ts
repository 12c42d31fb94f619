// <sudoku-captcha> in the JSX of React 19.

import type { DetailedHTMLProps, HTMLAttributes } from "react";
import type { SudokuCaptchaAttributes, SudokuCaptchaElement, SudokuCaptchaEventMap } from "./index.js";

/**
 * React listens for a custom element's event under its exact name: `onverified`, not `onVerified`.
 * It does not attach these when it hydrates, so a server-rendered page uses `onChange`.
 */
type Handlers = {
  [Type in "change" | "verified" | "expired" | "statechange" | "error" as `on${Type}`]?: (
    event: SudokuCaptchaEventMap[Type] & { currentTarget: SudokuCaptchaElement },
  ) => void;
};

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "sudoku-captcha": DetailedHTMLProps<HTMLAttributes<SudokuCaptchaElement>, SudokuCaptchaElement> &
        SudokuCaptchaAttributes &
        Handlers &
        Partial<Pick<SudokuCaptchaElement, "value" | "strings">>;
    }
  }
}

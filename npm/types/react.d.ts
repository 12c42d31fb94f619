import type { DetailedHTMLProps, ForwardRefExoticComponent, HTMLAttributes, RefAttributes } from "react";
import type { Callbacks, CommonProps, SudokuCaptchaHandle } from "./component.js";
import type { SudokuCaptchaAttributes, SudokuCaptchaElement, SudokuCaptchaEventMap } from "./element.js";

export type { SudokuCaptchaHandle };

export interface SudokuCaptchaProps
  extends CommonProps,
    Callbacks,
    Omit<HTMLAttributes<SudokuCaptchaElement>, keyof CommonProps | keyof Callbacks | "children" | "dangerouslySetInnerHTML"> {
  /** The id from `onChange`, if you keep it. Emptying it resets the widget. */
  value?: string | null;
}

/** The widget, which loads its script from `endpoint`. It can be rendered on a server. */
export const SudokuCaptcha: ForwardRefExoticComponent<SudokuCaptchaProps & RefAttributes<SudokuCaptchaHandle>>;

/**
 * For the bare element in React 19, which listens for a custom element's event under its exact name: `onverified`,
 * not `onVerified`. It does not attach these when it hydrates, so a server-rendered page uses `onChange`.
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

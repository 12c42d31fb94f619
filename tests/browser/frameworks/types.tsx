// Never run. tsc checks that the declarations accept right uses, refuse wrong ones, and match the element.

import type { SudokuCaptcha } from "../../../static/widget/element.js";
import type { State, SudokuCaptchaElement } from "../../../static/types/index.js";

type Members = Exclude<keyof SudokuCaptchaElement, keyof HTMLElement>;
declare const real: SudokuCaptcha;
real satisfies Pick<SudokuCaptchaElement, Members>;
"idle" as State satisfies SudokuCaptcha["state"];

const widget = document.querySelector("sudoku-captcha")!;
widget satisfies HTMLElement;
(await widget.execute()) satisfies string;
widget.addEventListener("verified", (event) => event.detail.id satisfies string);
widget.addEventListener("error", (event) => event.detail.code satisfies string);
widget.addEventListener("click", (event) => event.clientX satisfies number);
// @ts-expect-error The state is read-only.
widget.state = "verified";
// @ts-expect-error This event has no id.
widget.addEventListener("statechange", (event) => event.detail.id);

<sudoku-captcha theme="dark" open="submit" optional onChange={(event) => event.currentTarget.value satisfies string} ref={(element) => element?.reset()} onverified={(event) => event.detail.id} />;
// @ts-expect-error There is no such theme.
<sudoku-captcha theme="blue" />;

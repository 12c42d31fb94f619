import { useRef } from "react";
import { SudokuCaptcha, type SudokuCaptchaHandle } from "sudoku-captcha/react";

const ref = useRef<SudokuCaptchaHandle>(null);
(await ref.current!.execute()) satisfies string;
<SudokuCaptcha ref={ref} endpoint="/captcha" auto="load" className="wide" onChange={(id) => id satisfies string} onError={({ code }) => code satisfies string} />;
// @ts-expect-error It needs an endpoint.
<SudokuCaptcha />;
// @ts-expect-error There is no such theme.
<SudokuCaptcha endpoint="/captcha" theme="blue" />;

<sudoku-captcha theme="dark" open="submit" optional onChange={(event) => event.currentTarget.value satisfies string} ref={(element) => element?.reset()} onverified={(event) => event.detail.id} />;
// @ts-expect-error There is no such theme.
<sudoku-captcha theme="blue" />;

import { SudokuCaptcha } from "sudoku-captcha/vue";

declare const instance: InstanceType<typeof SudokuCaptcha>;
(await instance.execute()) satisfies string;

// A template is checked against these.
type Props = typeof instance.$props;
({ endpoint: "/captcha", modelValue: "", auto: true, onVerified: (id) => id.length, onError: ({ code }) => code.length }) satisfies Props;
// @ts-expect-error It needs an endpoint.
({}) satisfies Props;
// @ts-expect-error There is no such theme.
({ endpoint: "/captcha", theme: "blue" }) satisfies Props;
// @ts-expect-error An id is a string.
({ endpoint: "/captcha", "onUpdate:modelValue": (id: number) => id }) satisfies Props;

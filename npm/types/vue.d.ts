import type { ComponentOptionsMixin, DefineComponent } from "vue";
import type { Callbacks, CommonProps, SudokuCaptchaHandle } from "./component.js";

export type { SudokuCaptchaHandle };

export interface SudokuCaptchaProps extends CommonProps {
  /** The id, for `v-model`. Emptying it resets the widget. */
  modelValue?: string | null;
}

type Emits = {
  "update:modelValue": Required<Callbacks>["onChange"];
  verified: Required<Callbacks>["onVerified"];
  expired: Required<Callbacks>["onExpired"];
  stateChange: Required<Callbacks>["onStateChange"];
  error: Required<Callbacks>["onError"];
};

/** The widget, which loads its script from `endpoint`. It can be rendered on a server. */
export const SudokuCaptcha: DefineComponent<SudokuCaptchaProps, SudokuCaptchaHandle, {}, {}, {}, ComponentOptionsMixin, ComponentOptionsMixin, Emits>;

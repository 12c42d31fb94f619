// A form around the component, with the same interface as react.js. Each callback adds a line to `page.events`.

import { SudokuCaptcha } from "sudoku-captcha/vue";
import { createApp, createSSRApp, h, nextTick, reactive, ref } from "vue";
import { renderToString } from "vue/server-renderer";

const form = (initial, page = {}) => ({
  setup() {
    const current = reactive({ ...initial });
    const id = ref("");
    page.setProps = (changes) => {
      Object.assign(current, changes);
      return nextTick();
    };
    page.emptyId = () => (id.value = "");

    const log = (type) => (detail) => page.events.push([type, detail?.code ?? detail].filter(Boolean).join(" "));
    return () => {
      const { isShown = true, isIdLate, ...props } = current;
      const captcha = h(SudokuCaptcha, {
        ...props,
        ref: (handle) => (page.captcha = handle ?? page.captcha),
        modelValue: isIdLate ? "" : id.value,
        "onUpdate:modelValue"(value) {
          id.value = value;
          log("change")(value);
        },
        onVerified: log("verified"),
        onExpired: log("expired"),
        onStateChange: log("state"),
        onError: log("error"),
      });
      const buttons = [h("button", { name: "intent", value: "send" }, "Send"), h("button", { formnovalidate: true }, "Skip")];
      return h("form", { method: "post", action: "/submit", onSubmit: () => log("submit")(id.value) }, [isShown && captcha, ...buttons]);
    };
  },
});

export const render = (props) => renderToString(createSSRApp(form(props)));

export const mount = async (root, props, page) => void (root.firstChild ? createSSRApp : createApp)(form(props, page)).mount(root);

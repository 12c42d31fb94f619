/** @import { CommonProps } from "../types/component.js" */
/** @import { SudokuCaptchaProps } from "../types/vue.js" */
import { defineComponent, h, nextTick, onBeforeUnmount, onMounted, shallowRef, watch } from "vue";
import { toAttributes } from "./attributes.js";
import { createController } from "./controller.js";
import { TAG } from "./loader.js";

/** @satisfies {Record<keyof SudokuCaptchaProps, unknown>} */
const PROPS = {
  endpoint: { type: String, required: true },
  nonce: String,
  modelValue: String,
  sitekey: String,
  name: String,
  form: String,
  action: String,
  cdata: String,
  open: String,
  auto: [Boolean, String],
  optional: Boolean,
  disabled: Boolean,
  theme: String,
  lang: String,
  helpUrl: String,
  strings: Object,
};

export const SudokuCaptcha = defineComponent({
  name: "SudokuCaptcha",
  props: PROPS,
  emits: ["update:modelValue", "verified", "expired", "stateChange", "error"],

  setup(untyped, { emit, expose }) {
    const props = /** @type {SudokuCaptchaProps} */ (untyped);
    const element = shallowRef();
    const controller = createController(() => ({
      ...props,
      value: props.modelValue,
      onChange(id) {
        emit("update:modelValue", id);
        if (id) resetIfEmptiedOnSubmit(id);
      },
      onVerified: (id) => emit("verified", id),
      onExpired: () => emit("expired"),
      onStateChange: (state) => emit("stateChange", state),
      onError: (failure) => emit("error", failure),
    }));
    expose(controller.handle);

    /**
     * The widget may send the form on in the same tick as the pass. If the site's submit handler then empties its copy
     * of the id, Vue never passes the id down, and the watcher below sees no change.
     * @param {string} id
     */
    async function resetIfEmptiedOnSubmit(id) {
      let isSent = false;
      element.value.form?.addEventListener("submit", () => (isSent = true), { once: true });
      await nextTick();
      if (isSent && props.modelValue !== undefined) controller.valueChanged(props.modelValue, id);
    }

    let disconnect = () => {};
    function connect() {
      disconnect();
      disconnect = controller.connect(element.value);
    }
    onMounted(() => {
      connect();
      watch(() => props.endpoint, connect, { flush: "post" });
    });
    onBeforeUnmount(() => disconnect());
    watch(() => props.modelValue, controller.valueChanged);

    return () => {
      const { open, ...attributes } = toAttributes(/** @type {CommonProps} */ ({ ...props, modelValue: null }));
      // Vue's server renderer takes `open` for a boolean attribute and drops its value. HTML ignores the case.
      return h(TAG, { ...attributes, OPEN: open, ref: element });
    };
  },
});

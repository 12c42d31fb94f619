/** @import { Callbacks, CommonProps, SudokuCaptchaHandle } from "../types/component.js" */
/** @import { Failure, State, SudokuCaptchaElement } from "../types/element.js" */
import { TAG, isDefined, loadWidget } from "./loader.js";
import { createPlaceholder } from "./placeholder.js";

/**
 * The part of a component that is the same in every framework: it loads the script and turns the element's events
 * into callbacks.
 * @param {() => CommonProps & Callbacks & { value?: string | null }} props Returns the latest props.
 * @param {(report: () => void) => void} flush Reports a pass, and applies the site's changes of state before it
 * returns. The widget may send the form on right afterwards, and the site's submit handler must see the id by then.
 */
export function createController(props, flush = (report) => report()) {
  /** @type {SudokuCaptchaElement | undefined} */
  let element;
  /** @type {ReturnType<typeof createPlaceholder> | undefined} */
  let placeholder;
  /** @type {Promise<void> | undefined} */
  let loading;
  /** What the callbacks were last told. It outlives a connection, so that React's strict mode repeats nothing. */
  const reported = { id: props().value ?? "", state: /** @type {State} */ ("idle") };
  /** Counts calls of `reset()`, which end an `execute()` that is waiting for the script. */
  let resets = 0;

  const load = () => {
    if (loading) return loading;
    const { endpoint, nonce } = props();
    const attempt = (loading = loadWidget(endpoint, { nonce }));
    attempt.catch((/** @type {Failure} */ { code, message }) => {
      if (loading !== attempt) return;
      loading = undefined;
      console.error(`<${TAG}> ${code}: ${message}`);
      placeholder?.showFailure();
      props().onError?.({ code, message });
    });
    return attempt;
  };

  /** @param {string} id */
  function reportId(id) {
    if (id === reported.id) return;
    reported.id = id;
    props().onChange?.(id);
  }

  /** @param {State} state */
  function reportState(state) {
    if (state === reported.state) return;
    reported.state = state;
    props().onStateChange?.(state);
  }

  /**
   * Reports what happened while nobody listened, as when a visitor passes before hydration.
   * @param {Partial<SudokuCaptchaElement>} element It has neither member until the script has run.
   */
  function catchUp({ value = "", state = "idle" }) {
    const before = reported.id;
    reportId(value);
    reportState(state);
    if (before && state === "expired") props().onExpired?.();
    if (value && value !== before && value === element?.value) props().onVerified?.(value);
  }

  async function execute() {
    const resetsBefore = resets;
    if (!isDefined()) {
      placeholder?.ask();
      await load();
    }
    if (!element || resets !== resetsBefore) throw new DOMException("The widget was closed.", "AbortError");
    return element.execute();
  }

  /** @type {SudokuCaptchaHandle} */
  const handle = {
    get element() {
      return element && isDefined() ? element : null;
    },
    execute() {
      const execution = execute();
      if (!isDefined()) placeholder?.ignoreRepeats(execution);
      return execution;
    },
    reset() {
      resets++;
      handle.element?.reset();
    },
    focus: () => handle.element?.focus(),
  };

  return {
    handle,

    /**
     * @param {SudokuCaptchaElement} mounted
     * @returns {() => void} Disconnects it.
     */
    connect(mounted) {
      element = mounted;
      const connection = new AbortController();
      const { signal } = connection;
      mounted.addEventListener("change", () => (mounted.value ? flush(() => reportId(mounted.value)) : reportId("")), { signal });
      mounted.addEventListener("statechange", ({ detail }) => reportState(detail.state), { signal });
      mounted.addEventListener("verified", ({ detail }) => flush(() => props().onVerified?.(detail.id)), { signal });
      mounted.addEventListener("expired", () => props().onExpired?.(), { signal });
      mounted.addEventListener("error", ({ detail }) => props().onError?.(detail), { signal });

      if (!isDefined()) {
        placeholder = createPlaceholder(mounted, props, load);
        // The script may also come from another component, or arrive after the loader has given up.
        customElements.whenDefined(TAG).then(() => signal.aborted || placeholder?.handOver());
        load();
      }
      catchUp(mounted);

      return () => {
        connection.abort();
        placeholder?.remove();
        element = placeholder = loading = undefined;
      };
    },

    /**
     * Resets a solved widget when the site empties its copy of the id. A copy that was empty all along means only
     * that the site has not heard of the id yet.
     * @param {string | null | undefined} value
     * @param {string | null | undefined} previous
     */
    valueChanged(value, previous) {
      if (!value && previous && previous === element?.value) element.reset();
    },
  };
}

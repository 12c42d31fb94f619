"use client";

/** @import { SudokuCaptchaElement } from "../types/element.js" */
import { createElement, forwardRef, useEffect, useImperativeHandle, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { toAttributes } from "./attributes.js";
import { createController } from "./controller.js";
import { TAG } from "./loader.js";

// React 18 warns about a layout effect on a server, where no effect runs anyway.
const useCommitEffect = typeof document === "undefined" ? useEffect : useLayoutEffect;

/** Props that the controller handles, and that React must not put on the element. */
const NOT_ATTRIBUTES = { value: null, onChange: null, onVerified: null, onExpired: null, onStateChange: null, onError: null };

/** @type {typeof import("../types/react.js").SudokuCaptcha} */
export const SudokuCaptcha = forwardRef(function SudokuCaptcha(props, ref) {
  const element = useRef(/** @type {SudokuCaptchaElement | null} */ (null));
  const latest = useRef(props);
  const [controller] = useState(() => createController(() => latest.current, flushSync));

  useCommitEffect(() => {
    const previous = latest.current;
    latest.current = props;
    controller.valueChanged(props.value, previous.value);
  });
  useImperativeHandle(ref, () => controller.handle, [controller]);
  useCommitEffect(() => controller.connect(/** @type {SudokuCaptchaElement} */ (element.current)), [controller, props.endpoint]);

  const { className, hidden, ...others } = props;
  return createElement(TAG, {
    ...toAttributes({ ...others, ...NOT_ATTRIBUTES }),
    // On a custom element, React 18 does not translate `className`, and writes `false` as "false".
    class: className,
    hidden: hidden || undefined,
    ref: element,
    // If the script runs before hydration, the element has a `state` attribute that the server did not render.
    suppressHydrationWarning: true,
  });
});

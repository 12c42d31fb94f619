/** @import { CommonProps } from "../types/component.js" */

/**
 * Turns a component's props into the element's attributes, and passes on any others. They are all strings, because
 * React 18 and Vue would write `false` as "false", which switches a boolean attribute on.
 * @param {CommonProps} props
 */
export function toAttributes({ auto, optional, disabled, helpUrl, strings, ...others }) {
  const attributes = {
    ...others,
    auto: auto === "load" ? auto : flag(auto),
    optional: flag(optional),
    disabled: flag(disabled),
    "help-url": helpUrl,
    strings: strings && JSON.stringify(strings),
    // The nonce is for the script alone, and must not show in the markup.
    nonce: undefined,
  };
  return Object.fromEntries(Object.entries(attributes).filter(([, value]) => value != null));
}

/** @param {boolean | undefined} isOn */
const flag = (isOn) => (isOn ? "" : undefined);

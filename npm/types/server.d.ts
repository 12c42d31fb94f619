export interface VerifyOptions {
  /** The service's URL, such as `https://captcha.example.com`. `undefined` gives `"misconfigured"`. */
  endpoint: string | undefined;
  /** One of the site's secrets. `undefined` gives `"misconfigured"`. */
  secret: string | undefined;
  /** The form field `sudoku-captcha-response`, as it came. An array of equal ids counts as one id. Anything else that is no id gives `"rejected"`. */
  response: unknown;
  /**
   * The address that a sign-up, contact or reset form is about, as it came. The service limits how often its mailbox passes,
   * so leave it out of a login. Anything but one text, `null` or `undefined` gives `"rejected"`.
   */
  email?: unknown;
  /** If given, the page's hostname must be this one, or one of these. */
  hostname?: string | readonly string[];
  /** If given, the widget's `action` must be this. */
  action?: string;
  /** Milliseconds to wait for each try. The default is 3,000. */
  timeout?: number;
  /** How many more tries may follow while the service is unavailable, from 0 to 10. The default is 2. */
  retries?: number;
}

export interface VerifySuccess {
  success: true;
  /** When the challenge was solved. */
  solvedAt: Date;
  hostname: string;
  action: string;
  cdata: string;
  /** `"puzzle"`, `"work"` for the no-puzzle route, `"silent"` or `"remembered"`. */
  method: string;
  /** With the method `"remembered"`, how the visitor earned the receipt. */
  firstMethod?: "puzzle" | "work";
  /** The names of the config's rules that matched the visitor. */
  rules: string[];
}

export interface VerifyFailure {
  success: false;
  /**
   * - `"rejected"`: the visitor has not passed.
   * - `"unavailable"`: the service gave no verdict, and may do so later.
   * - `"misconfigured"`: the options or the deployment are wrong, and nobody passes until that is fixed.
   */
  reason: "rejected" | "unavailable" | "misconfigured";
  /** The cause, such as `"timeout-or-duplicate"`, `"email-rate-limited"` or `"email-blocked"`. */
  code: string;
  /** A message for your log, which never holds the secret, the id or any text of the reply. */
  message: string;
}

export type VerifyResult = VerifySuccess | VerifyFailure;

/** Redeems a verification id. The promise never rejects: go on only if the result's `success` is `true`. */
export function verify(options: VerifyOptions): Promise<VerifyResult>;

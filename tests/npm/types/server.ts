import { verify } from "sudoku-captcha/server";
// @ts-expect-error An ES module gets no default export.
import server from "sudoku-captcha/server";

declare const env: Record<string, string | undefined>;
const result = await verify({ endpoint: env.URL, secret: env.SECRET, response: new FormData().get("id"), email: new FormData().get("email"), hostname: ["example.com"] });
if (result.success) result.solvedAt satisfies Date;
else result.reason satisfies "rejected" | "unavailable" | "misconfigured";
if (result.success) result.firstMethod satisfies "puzzle" | "work" | undefined;
// @ts-expect-error Only a success has it.
result.hostname;
// @ts-expect-error It needs a secret.
await verify({ endpoint: env.URL, response: "" });

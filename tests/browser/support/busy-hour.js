import { startConsole } from "./console.js";
import { answerWrongly, form, solve, start } from "./index.js";
import { client, comeFrom } from "./traffic.js";

/** Starts a server and drives an hour of a shop's traffic through it, with an attack that gets blocked. The script moves the clock, so it sets the times to solve. */
export async function driveBusyHour(t, visit) {
  const server = await startConsole(t, {
    site: { hostnames: ["shop.example.com", "localhost"], mode: "managed", silent_per_hour: 1000 },
    limits: { no_puzzle_wait: 10 },
    rules: [{ name: "hosting", ranges: "203.0.113.0/24", then: "puzzle" }],
  });
  const { clock } = server;
  const began = clock.now();
  let visits = 0;
  const address = () => ["198.51.100.", "192.0.2.", "2001:db8:4::"][visits % 5 % 3] + (visits % 200);
  const { page: shop, widget } = await visit(t, form('<sudoku-captcha action="signup"></sudoku-captcha>'), {
    script: `<script src="${server.url}/widget.js" defer></script>`,
    before: (page) => comeFrom(page, address),
  });

  // This browser says that it is headless, so it gets the puzzle.
  async function puzzleVisit(minute) {
    visits++;
    await shop.reload();
    await start(widget);
    if (minute % 11 === 5) await answerWrongly(widget);
    if (minute % 13 === 7) return;
    clock.advance(6 + (minute * 7) % 9 + (minute % 7 ? 0 : 12));
    await server.verify(await solve(widget));
  }
  async function calmVisit() {
    const visitor = client(server, address(visits++));
    const { verification_id } = await visitor.pass(await visitor.challenge({ action: visits % 3 ? "login" : "checkout" }));
    if (visits % 41) await server.verify(verification_id);
  }

  for (let minute = 0; minute < 60; minute++) {
    clock.advance((began + minute * 60_000 - clock.now()) / 1000);
    await puzzleVisit(minute);
    for (let n = 0; n < 5 + 2 * Math.sin(minute / 6) + (minute * 5) % 3; n++) await calmVisit();
    if (minute === 44) await server.block("203.0.113.0/24", 3600);
    if (minute >= 41 && minute < 53) for (let n = 0; n < 24 + (minute * 7) % 13; n++) await client(server, `203.0.113.${n}`).challenge({ action: "signup" });
  }
  return server;
}

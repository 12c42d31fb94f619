// Saves one contact sheet of the widget's states for each theme, width and language.
//
//   node tests/browser/screenshots.js FOLDER
import { join } from "node:path";
import { test } from "node:test";
import { form, part, setUp, start } from "./support/index.js";
import { tour } from "./support/tour.js";

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Name a folder for the pictures");

const { visit, newPage } = await setUp({ limits: { no_puzzle_wait: 60, no_puzzle_work: 0.01 }, test_keys: true });
const tag = (attributes = "") => form(`<sudoku-captcha help-url="/contact" ${attributes}></sudoku-captcha>`);

for (const [colorScheme, width, lang] of [["light", 1000, "en"], ["dark", 320, "en"], ["light", 320, "ar"], ["dark", 1000, "ar"]]) {
  const name = `${colorScheme}-${width}-${lang}`;
  test(name, async (t) => {
    const head = '<meta name="color-scheme" content="light dark"><style>body { margin: 10px }</style>';
    const options = { colorScheme, lang, head, viewport: { width, height: 900 }, before: (page) => page.clock.install() };
    const shots = [];
    const shoot = async (widget) => shots.push(await part(widget, "card").screenshot({ animations: "disabled" }));

    const { page, widget } = await visit(t, tag(), options);
    await widget.locator(`[part=card][lang=${lang}]`).waitFor();
    await tour(page, widget, () => shoot(widget));
    const marked = await visit(t, tag('sitekey="00000000-0000-4000-8000-000000000001"'), options);
    await marked.widget.evaluate((element) => element.execute());
    await shoot(marked.widget);
    for (const puzzle of ["sudoku6", "match"]) {
      const { page, widget } = await visit(t, tag(), { ...options, config: { site: { puzzle, distortion: "normal" } } });
      await start(widget);
      await part(widget, "example-toggle").click();
      await widget.locator("[data-cell]").nth(1).click();
      await page.keyboard.press("2");
      await shoot(widget);
    }

    const sheet = await newPage(t, { colorScheme, viewport: { width: 1900, height: 900 } });
    const images = shots.map((png) => `<img src="data:image/png;base64,${png.toString("base64")}" style="display: block; margin-bottom: 12px">`);
    await sheet.setContent(`${head}<div style="columns: 5">${images.join("")}</div>`);
    await sheet.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
  });
}

// Pictures go onto canvases, which need no img-src in a page's Content Security Policy.
import { create } from "../dom.js";

/** In pixels: the margin of the server's picture, and the side of the board inside it. */
const MARGIN = 9;
const SIDE = 648;

/** @param {string} dataUrl */
export function decodePng(dataUrl) {
  const bytes = Uint8Array.from(atob(dataUrl.split(",")[1]), (character) => character.charCodeAt(0));
  return createImageBitmap(new Blob([bytes]));
}

/**
 * Paints a symbol of the strip on its own paper, in the canvas's CSS colour and background.
 * Tools that darken a page leave canvases alone, so a symbol on a transparent one would vanish.
 * @param {HTMLCanvasElement} canvas
 * @param {ImageBitmap} strip
 * @param {number} value From 1.
 * @param {boolean} monochrome Otherwise the symbol keeps its colours.
 */
export function paintSymbol(canvas, strip, value, monochrome) {
  const style = getComputedStyle(canvas);
  const side = strip.height;
  const { width } = canvas;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {(colour: string, operation: GlobalCompositeOperation) => void} */
  const fill = (colour, operation) => {
    context.fillStyle = colour;
    context.globalCompositeOperation = operation;
    context.fillRect(0, 0, width, width);
  };
  context.imageSmoothingQuality = "high";
  context.globalCompositeOperation = "copy";
  context.drawImage(strip, (value - 1) * side, 0, side, side, 0, 0, width, width);
  if (monochrome) fill(style.color, "source-in");
  fill(style.backgroundColor, "destination-over");
}

/** @param {number} size In pixels. */
export const createCanvas = (size) => create("canvas", { width: size, height: size, "aria-hidden": true });

/**
 * @param {number} columns
 * @param {string} className
 * @param {Node[]} children
 */
export function grid(columns, className, children) {
  const element = create("div", { class: `grid ${className}` }, ...children);
  element.style.setProperty("--columns", `${columns}`);
  return element;
}

/**
 * The challenge's picture, with a grid of cells over it.
 * @param {string} image
 * @param {number} columns
 * @param {Node[]} cells
 */
export async function createBoard(image, columns, cells) {
  const canvas = createCanvas(SIDE);
  canvas.getContext("2d")?.drawImage(await decodePng(image), -MARGIN, -MARGIN);
  return grid(columns, "board", [canvas, ...cells]);
}

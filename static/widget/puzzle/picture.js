// Pictures go onto canvases, which need no img-src in a page's Content Security Policy.
import { create } from "../dom.js";

/** In pixels: the margin of the server's picture, and the side of the board inside it. */
const MARGIN = 9;
const SIDE = 648;

/** @param {string} dataUrl */
export function decodePng(dataUrl) {
  const bytes = Uint8Array.from(atob(dataUrl.split(",")[1]), (character) => character.charCodeAt(0));
  return createImageBitmap(new Blob([bytes], { type: "image/png" }));
}

/**
 * Copies a square of a picture to a canvas that is `size` pixels wide.
 * @param {ImageBitmap} picture
 * @param {number} x
 * @param {number} y
 * @param {number} side
 */
export function crop(picture, x, y, side, size = side) {
  const canvas = create("canvas", { width: size, height: size, "aria-hidden": true });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.imageSmoothingQuality = "high";
  context.drawImage(picture, x, y, side, side, 0, 0, size, size);
  return canvas;
}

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
  return grid(columns, "board", [crop(await decodePng(image), MARGIN, MARGIN, SIDE), ...cells]);
}

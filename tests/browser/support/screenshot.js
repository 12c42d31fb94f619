// Reads colours from screenshots, since filters, veils and dark modes do not show in computed styles.

/** The luminance of a colour, as WCAG defines it. */
function luminance(colour) {
  const [red, green, blue] = colour.map((channel) => channel / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(a, b) {
  const [darker, lighter] = [luminance(a), luminance(b)].sort((x, y) => x - y);
  return (lighter + 0.05) / (darker + 0.05);
}

/** The pixels in the middle of each element, clear of its borders, from one screenshot of `container`. */
async function pixelsOf(container, elements) {
  const png = (await container.screenshot()).toString("base64");
  const [outer, ...boxes] = await Promise.all([container, ...elements].map((each) => each.boundingBox()));
  const areas = await container.evaluate(async (_, [png, outer, boxes]) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (character) => character.charCodeAt(0))]));
    const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    return boxes.map(({ x, y, width, height }) => {
      const middle = [x - outer.x + width * 0.2, y - outer.y + height * 0.2, width * 0.6, height * 0.6];
      return context.getImageData(...middle.map((length) => length * devicePixelRatio)).data;
    });
  }, [png, outer, boxes]);
  return areas.map((bytes) => Array.from({ length: bytes.length / 4 }, (_, pixel) => [...bytes.slice(pixel * 4, pixel * 4 + 3)]));
}

/** The paper is the commonest colour. The ink is the one that stands out most, among those that cover 2% of the area. */
function paperAndInk(pixels) {
  const counts = new Map();
  for (const pixel of pixels) counts.set(`${pixel}`, (counts.get(`${pixel}`) ?? 0) + 1);
  const paper = pixels.reduce((best, pixel) => (counts.get(`${pixel}`) > counts.get(`${best}`) ? pixel : best));
  const byContrast = pixels.map((pixel) => [contrast(pixel, paper), pixel]).sort(([a], [b]) => b - a);
  return { paper, ink: byContrast[Math.floor(pixels.length * 0.02)][1] };
}

export const coloursOf = async (element) => paperAndInk((await pixelsOf(element, [element]))[0]);

/** The contrast of ink and paper in each of a container's elements. */
export const contrastOf = async (container, elements) => (await pixelsOf(container, elements)).map(paperAndInk).map(({ paper, ink }) => contrast(paper, ink));

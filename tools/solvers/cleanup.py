"""Undoes the clutter of our own pictures. Tune this again when their look changes."""

from itertools import compress

import cv2
import numpy as np

LETTERING = ("digits", "letters")
OUTLINE = 6.3  # pixels of mean stroke, below which a symbol may be an outline
SPECK = 16  # pixels around a scrap of hairline


def darkness(palette):
    grey = palette.mean(1)
    return 255 * (grey.max() - grey) / np.ptp(grey)


def symbol_tone(palette):
    """Keeps the palette's entries that symbols are drawn in: at `strong`, the one vivid colour."""
    vividness = np.ptp(palette, axis=1)
    return 255 * (
        vividness == vividness.max() if vividness.max() > 100 else darkness(palette) > 200
    )


def clean(cells, pack):
    """Takes hairlines off, and fills lettering that is drawn in outline."""
    column = cells.reshape(-1, cells.shape[-1])
    cells = cv2.morphologyEx(column, cv2.MORPH_OPEN, np.ones((3, 3))).reshape(cells.shape)
    for cell in cells:
        contours, _ = cv2.findContours(cell, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        lengths = [cv2.arcLength(contour, closed=True) for contour in contours]
        cv2.fillPoly(cell, list(compress(contours, np.less(lengths, SPECK))), 0)
        if pack in LETTERING and 2 * cv2.countNonZero(cell) / sum(lengths) < OUTLINE:
            fill_outline(cell)
    return cells


def fill_outline(cell):
    """The inside of an outline is long and narrow, unlike the hole of a 4 or a D."""
    paper = ~cell
    count, regions = cv2.connectedComponents(paper, connectivity=4)
    depth = cv2.distanceTransform(paper, cv2.DIST_L2, 3)
    for number in set(range(1, count)) - {regions[0, 0]}:
        depths = depth[regions == number]
        if len(depths) > 13 * depths.max() ** 2:
            cell[regions == number] = 255


def frame(cells, side):
    """Centres each symbol, and takes out its size and most of its stretch and shear."""
    framed = []
    for cell in cells:
        m = cv2.moments(cell)
        centre = np.array([m["m10"], m["m01"]]) / m["m00"]
        spread = np.array([[m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]]) / m["m00"]
        spread += 0.1 * spread.trace() * np.eye(2)
        root = np.sqrt(spread[0, 0] * spread[1, 1] - spread[0, 1] ** 2)
        back = (spread + root * np.eye(2)) / np.sqrt(spread.trace() + 2 * root) * 4.4 / side
        matrix = np.column_stack([back, centre - back.sum(1) * (side - 1) / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        framed.append(cv2.warpAffine(cell, matrix, (side, side), flags=flags))
    return np.stack(framed)

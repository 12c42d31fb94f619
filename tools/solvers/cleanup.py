"""Removes the clutter from our own pictures. Tune this again when their look changes."""

from itertools import compress

import cv2
import numpy as np

LETTERING = ("digits", "letters")
OUTLINE_STROKE = 6.3  # in pixels; a symbol with a thinner mean stroke may be an outline
SPECK_PERIMETER = 16  # a shape with a shorter perimeter, in pixels, is noise


def darkness(palette):
    grey = palette.mean(1)
    return 255 * (grey.max() - grey) / np.ptp(grey)


def symbol_mask(palette):
    """255 for the palette entries that symbols use: the dark ones, or at `strong` the vivid one."""
    vividness = np.ptp(palette, axis=1)
    return 255 * (
        vividness == vividness.max() if vividness.max() > 100 else darkness(palette) > 200
    )


def clean(cells, pack):
    """Removes thin lines and specks, and fills lettering that is drawn in outline."""
    column = cells.reshape(-1, cells.shape[-1])
    cells = cv2.morphologyEx(column, cv2.MORPH_OPEN, np.ones((3, 3))).reshape(cells.shape)
    for cell in cells:
        contours, _ = cv2.findContours(cell, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        lengths = [cv2.arcLength(contour, closed=True) for contour in contours]
        cv2.fillPoly(cell, list(compress(contours, np.less(lengths, SPECK_PERIMETER))), 0)
        if pack in LETTERING and 2 * cv2.countNonZero(cell) / sum(lengths) < OUTLINE_STROKE:
            fill_outline(cell)
    return cells


def fill_outline(cell):
    """Fills long, narrow holes: the inside of an outline, but not the hole of a 4 or a D."""
    paper = ~cell
    count, regions = cv2.connectedComponents(paper, connectivity=4)
    depth = cv2.distanceTransform(paper, cv2.DIST_L2, 3)
    for number in set(range(1, count)) - {regions[0, 0]}:
        depths = depth[regions == number]
        if len(depths) > 13 * depths.max() ** 2:
            cell[regions == number] = 255


def align(cells, side):
    """Centres each symbol, scales it to one size, and undoes most of its stretch and shear."""
    aligned = []
    for cell in cells:
        m = cv2.moments(cell)
        centre = np.array([m["m10"], m["m01"]]) / m["m00"]
        spread = np.array([[m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]]) / m["m00"]
        spread += 0.1 * spread.trace() * np.eye(2)
        root = np.sqrt(spread[0, 0] * spread[1, 1] - spread[0, 1] ** 2)
        inverse = (spread + root * np.eye(2)) / np.sqrt(spread.trace() + 2 * root) * 4.4 / side
        matrix = np.column_stack([inverse, centre - inverse.sum(1) * (side - 1) / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        aligned.append(cv2.warpAffine(cell, matrix, (side, side), flags=flags))
    return np.stack(aligned)

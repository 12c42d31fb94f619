"""Turns challenges and the project's sheets into arrays. Everywhere 0 is paper and 255 is ink."""

import base64
import io
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np
from cleanup import clean, darkness, symbol_mask
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
SQUARE = 160
MARGIN, GAP = 10, 2
MATCH_CORNERS = [(253, 10)] + [(10 + 162 * (t % 4), 172 + 162 * (t // 4)) for t in range(12)]


@dataclass
class Clues:
    cells: np.ndarray  # [clue, y, x]; in a match, the sample and then the tiles
    symbols: tuple[int, ...]  # for each value, its symbol's column in the sheet


def clues(challenge, variant):
    pack = variant.pack
    if challenge["kind"] == "match":
        corners, side = MATCH_CORNERS, SQUARE
        symbols = tuple(range(len(sheet(pack))))
    else:
        size = challenge["size"]
        pitch = 4 * (SQUARE + GAP) // size
        rows, columns = np.divmod(clue_cells(challenge), size)
        corners, side = (
            zip(MARGIN + pitch * columns, MARGIN + pitch * rows, strict=True),
            pitch - GAP,
        )
        symbols = strip_symbols(challenge["candidates"], pack)
    picture = decode(challenge["image"])
    indices = np.asarray(picture)
    column = np.concatenate([indices[y : y + side, x : x + side] for x, y in corners])
    palette = np.reshape(picture.getpalette(), (-1, 3))
    ink = darkness(palette) if variant.view == "raw" else symbol_mask(palette)
    cells = cv2.LUT(column, np.resize(ink, 256).astype(np.uint8)).reshape(-1, side, side)
    return Clues(cells if variant.view == "raw" else clean(cells, pack), symbols)


def clue_cells(challenge):
    """The indices of the cells that are not blank."""
    return [cell for cell in range(challenge["size"] ** 2) if cell not in challenge["blanks"]]


@cache
def sheet(pack):
    """A built-in pack, as [symbol, face, y, x]."""
    image = cv2.imread(ROOT / "assets" / f"{pack}.png", cv2.IMREAD_GRAYSCALE)
    squares = image.reshape(-1, SQUARE, image.shape[1] // SQUARE, SQUARE)
    return np.ascontiguousarray(squares.transpose(2, 0, 1, 3))


@lru_cache(maxsize=8)
def strip_symbols(url, pack):
    """Recognises the symbols of a `candidates` strip, as columns of the sheet."""
    opacity = np.asarray(decode(url).convert("RGBA"))[..., 3]
    squares = np.stack(np.hsplit(opacity, opacity.shape[1] // SQUARE))
    return tuple((thumbnails(squares) @ first_faces(pack).T).argmax(1).tolist())


@cache
def first_faces(pack):
    return thumbnails(sheet(pack)[:, 0])


def thumbnails(squares):
    return normalise(shrink(squares, 20).reshape(len(squares), -1))


def shrink(cells, side):
    column = cells.reshape(-1, cells.shape[-1])
    while column.shape[1] >= 2 * side and column.shape[1] % 2 == 0:  # halving is far quicker
        column = cv2.resize(column, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    # Below a factor of two, plain interpolation loses nothing that matters.
    return cv2.resize(column, (side, side * len(cells))).reshape(-1, side, side)


def normalise(vectors):
    """Centres and scales rows so that the product of two is their normalised correlation."""
    centred = vectors - vectors.mean(-1, keepdims=True)
    return centred / np.sqrt(np.einsum("...i,...i", centred, centred) + 1e-9)[..., None]


def decode(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))

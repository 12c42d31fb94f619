"""Solves an undistorted 4×4 puzzle as a visitor would: from its picture."""

import base64
import io

from PIL import Image, ImageChops, ImageStat

SIZE, CELL, MARGIN, PITCH = 4, 160, 10, 162


def solve(challenge):
    """The `solution` to send to /answer."""
    blanks = challenge["blanks"]
    grid = _complete(_read_clues(challenge), blanks)
    assert grid, "the clues were misread: they fit no grid"
    return {str(cell): grid[cell] for cell in blanks}


def _read_clues(challenge):
    picture, strip = _on_white(challenge["image"]), _on_white(challenge["candidates"])
    symbols = {value + 1: _square(strip, value * CELL, 0) for value in range(SIZE)}

    def read(cell):
        row, column = divmod(cell, SIZE)
        clue = _square(picture, MARGIN + PITCH * column, MARGIN + PITCH * row)
        return min(symbols, key=lambda value: _distance(clue, symbols[value]))

    return {cell: read(cell) for cell in range(SIZE * SIZE) if cell not in challenge["blanks"]}


def _on_white(data_url):
    image = Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2]))).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("L")


def _square(image, x, y):
    return image.crop((x, y, x + CELL, y + CELL))


def _distance(one, other):
    return ImageStat.Stat(ImageChops.difference(one, other)).sum2[0]


def _complete(grid, blanks):
    """The completed grid, found by backtracking, or None."""
    if not blanks:
        return grid
    cell, *rest = blanks
    taken = {value for other, value in grid.items() if _units(other) & _units(cell)}
    grids = (_complete({**grid, cell: value}, rest) for value in set(range(1, SIZE + 1)) - taken)
    return next(filter(None, grids), None)


def _units(cell):
    """The row, column and box that a cell is in."""
    row, column = divmod(cell, SIZE)
    return {("row", row), ("column", column), ("box", row // 2, column // 2)}

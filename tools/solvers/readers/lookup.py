"""Knows a cell only if it has seen exactly those pixels before."""

import numpy as np
from product import examples


class Lookup:
    def __init__(self, variant, effort):
        self.seen = {
            hash(cell.tobytes()): symbol
            for cells, symbols in examples(variant, int(500 * effort))
            for cell, symbol in zip(cells, symbols, strict=True)
        }

    def read(self, clues):
        found = [self.seen.get(hash(cell.tobytes()), -1) for cell in clues.cells]
        return np.equal.outer(found, clues.symbols).astype(np.float32)

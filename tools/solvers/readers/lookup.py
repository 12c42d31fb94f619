"""Recognises a cell only if it has seen exactly those pixels before."""

import numpy as np
from programs import training_examples


class Lookup:
    def __init__(self, variant, training_scale):
        self.seen = {
            hash(cell.tobytes()): symbol
            for cells, symbols in training_examples(variant, int(500 * training_scale))
            for cell, symbol in zip(cells, symbols, strict=True)
        }

    def read(self, clues):
        found = [self.seen.get(hash(cell.tobytes()), -1) for cell in clues.cells]
        return np.equal.outer(found, clues.symbols).astype(np.float32)

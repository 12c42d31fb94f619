"""Normalised correlation with every face of the sheets, over poses and positions. No training."""

from functools import cache
from itertools import product

import cv2
import numpy as np
from pictures import SQUARE, sheet, shrink, unit

TURNS = np.linspace(-0.6, 0.6, 7)
SIZES = (0.7, 0.85, 1.0)
STRETCHES = (0.85, 1.0, 1.18)

SIDE = 40  # cells and templates are compared at this size
STEP = 3  # between the samples of a window
SAMPLES = np.arange(2, SIDE - 1, STEP)
SHIFTS = list(product(range(-6, 7, 2), range(-8, 9, 2)))
PADDING = 8
RANK = 128


class Matcher:
    def __init__(self, variant, effort):
        self.basis, self.templates = bank(type(self), variant.pack)
        self.windows = np.stack([window(down, across) for down, across in SHIFTS])

    def read(self, clues):
        maps = self.maps(shrink(clues.cells, SIDE))
        windows = maps.take(self.windows, 1).reshape(len(maps) * len(SHIFTS), -1)
        windows = unit(windows) @ self.basis
        fits = [(windows @ self.templates[s]).reshape(len(maps), -1).max(1) for s in clues.symbols]
        return np.stack(fits, 1)

    @classmethod
    def maps(cls, cells):
        """Blurred features of padded cells, as [cell, pixel, channel]."""
        padded = np.pad(cells, [(0, 0), (PADDING, PADDING), (PADDING, PADDING)], "edge")
        features = cls.features(padded.reshape(-1, padded.shape[-1]))
        blurred = cv2.GaussianBlur(features, (7, 7), 1.5)
        return np.sqrt(blurred).reshape(len(cells), padded[0].size, -1)


class IntensityMatcher(Matcher):
    @staticmethod
    def features(image):
        return image


class EdgeMatcher(Matcher):
    @staticmethod
    def features(image):
        """Edges in four directions, whichever side is dark."""
        dx, dy = cv2.Scharr(image, -1, 1, 0), cv2.Scharr(image, -1, 0, 1)
        length = cv2.magnitude(dx, dy) + 1e-3
        upright, slanted = (dx * dx - dy * dy) / length, 2 * dx * dy / length
        return np.maximum(cv2.merge([upright, -upright, slanted, -slanted]), 0)


def window(down, across):
    rows, columns = SAMPLES + PADDING + down, SAMPLES + PADDING + across
    return np.add.outer(rows * (SIDE + 2 * PADDING), columns).ravel()


@cache
def bank(matcher, pack):
    """Each symbol's templates as columns, in the few dimensions that hold nearly all of them."""
    templates = []
    for faces in sheet(pack):
        maps = matcher.maps(np.concatenate([poses(face) for face in faces]))
        templates.append(unit(maps.take(window(0, 0), 1).reshape(len(maps), -1)))
    every = np.concatenate(templates)
    basis = np.ascontiguousarray(np.linalg.eigh(every.T @ every)[1][:, -RANK:])
    return basis, [np.ascontiguousarray((some @ basis).T) for some in templates]


def poses(face):
    half = cv2.resize(face, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    middle = np.full(2, (SQUARE / 2 - 1) / 2)
    posed = []
    for turn, size, stretch in product(TURNS, SIZES, STRETCHES):
        cos, sin = np.cos(turn), np.sin(turn)
        matrix = size * np.array([[cos, -sin], [sin, cos]]) * [stretch, 1 / stretch]
        posed.append(cv2.warpAffine(half, np.c_[matrix, middle - matrix @ middle], half.shape))
    return shrink(np.stack(posed), SIDE)

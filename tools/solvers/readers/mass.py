"""Reads a cell by coarse measurements: its amount of ink, its upright and its smallest rotated
bounding box, and its centre of mass."""

import cv2
import numpy as np
from pictures import shrink
from programs import training_examples


class Mass:
    """Scores by a kernel density for each symbol, over measurements of labelled cells."""

    def __init__(self, variant, training_scale):
        known = [
            (measure(cells), symbols)
            for cells, symbols in training_examples(variant, int(500 * training_scale))
        ]
        points, symbols = map(np.concatenate, zip(*known, strict=True))
        groups = {symbol: points[symbols == symbol] for symbol in set(symbols.tolist())}
        within = np.concatenate([group - group.mean(0) for group in groups.values()])
        spread = np.cov(within.T) + 1e-6 * np.eye(points.shape[1])
        bandwidth = (len(points) / len(groups)) ** (-1 / (points.shape[1] + 4))
        self.centre = points.mean(0)
        self.whiten = np.linalg.cholesky(np.linalg.inv(spread)) / bandwidth
        self.groups = {symbol: self.standardise(group) for symbol, group in groups.items()}

    def standardise(self, points):
        return (points - self.centre) @ self.whiten

    def read(self, clues):
        points = self.standardise(measure(clues.cells))
        return np.stack([log_density(points, self.groups[s]) for s in clues.symbols], 1)


def log_density(points, group):
    closeness = points @ group.T - (group**2).sum(1) / 2
    nearest = closeness.max(1)
    return nearest + np.log(np.exp(closeness - nearest[:, None]).mean(1))


def measure(cells):
    rows = []
    for ink in (shrink(cells, 80) > 127).view(np.uint8):
        left, top, width, height = cv2.boundingRect(ink)
        moments = cv2.moments(ink[top : top + height, left : left + width])
        mass = moments["m00"]
        centroid = moments["m10"] / mass / width, moments["m01"] / mass / height
        outlines, _ = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        tightest = sorted(cv2.minAreaRect(np.concatenate(outlines))[1])
        rows.append([*np.log([mass, width, height, *tightest]), *centroid])
    return np.array(rows)

"""Turns scores into an answer: the valid board that fits them best, which corrects misread clues.

Scores are [clue, symbol], higher for likelier. A board is a sudoku's values from 0, cell by cell,
or which of a match's tiles are picked. Its margin over the second best is the solver's confidence.
"""

from functools import cache
from itertools import combinations, permutations, product

import numpy as np
from pictures import clue_cells


def best_board(challenge, scores):
    if challenge["kind"] == "match":
        return best_tiles(scores)
    size = challenge["size"]
    cells = np.zeros((size * size, size), np.float32)
    cells[clue_cells(challenge)] = scores
    return best_4x4(cells) if size == 4 else best_6x6(cells)


def random_board(challenge, rng):
    if challenge["kind"] == "match":
        return rng.permutation(12) < 3
    if challenge["size"] == 4:
        return all_4x4_grids()[rng.integers(288)]
    return best_6x6(rng.random((36, 6), np.float32))[0]


def solution(challenge, board):
    """What `/answer` takes."""
    if challenge["kind"] == "match":
        return np.flatnonzero(board).tolist()
    return {str(cell): int(board[cell]) + 1 for cell in challenge["blanks"]}


def clue_accuracy(challenge, scores, board):
    """The share of clues whose best score agrees with the board, with no help from the rules."""
    readings = scores.argmax(1)
    if challenge["kind"] == "match":
        return np.mean((readings[1:] == readings[0]) == board)
    return np.mean(readings == board[clue_cells(challenge)])


def pop_best(totals):
    """Removes the best total from `totals`, and returns its index and its margin over the next."""
    best = np.unravel_index(totals.argmax(), totals.shape)
    top, totals[best] = totals[best], -np.inf
    return best, float(top - totals.max())


@cache
def bands(size):
    """Every valid pair of rows that makes two boxes, as [band, row, column]."""
    half = size // 2
    return np.array(
        [
            (top, left + right)
            for top in permutations(range(size))
            for left, right in product(permutations(top[half:]), permutations(top[:half]))
        ]
    )


@cache
def all_4x4_grids():
    grids = np.array([np.vstack(pair) for pair in product(bands(4), repeat=2)])
    return grids[((1 << grids).sum(1) == 0b1111).all(1)].reshape(288, 16)


def best_4x4(cells):
    best, margin = pop_best(cells[np.arange(16), all_4x4_grids()].sum(1))
    return all_4x4_grids()[best], margin


@cache
def tables_6x6():
    """Lookup tables for `best_6x6`.

    A box's split is how its six symbols are divided among its three columns. Whether three bands
    fit together depends only on their splits. There are 90 splits, and 900 triples of them that
    make a valid stack of boxes.
    """
    pairs = (1 << bands(6)).sum(1).reshape(-1, 3)
    splits, split_of_box = np.unique(pairs, axis=0, return_inverse=True)
    stacks = np.argwhere((splits[:, None, None] | splits[:, None] | splits == 0b111111).all(-1))
    rows, rows_of_band = np.unique(bands(6).reshape(-1, 6), axis=0, return_inverse=True)
    return split_of_box.reshape(-1, 2) @ [90, 1], stacks.T, rows, rows_of_band.reshape(-1, 2).T


def best_6x6(cells):
    """The best of all 28,200,960 grids: the best band for each two splits, then the best stacks."""
    splits_of_band, stacks, rows, (top, bottom) = tables_6x6()
    row_fits = cells.reshape(6, 6, 6)[:, np.arange(6), rows].sum(-1)
    band_fits = row_fits[0::2].take(top, 1) + row_fits[1::2].take(bottom, 1)
    totals = np.zeros((900, 900), np.float32)
    for fits, splits in zip(band_fits, stacks, strict=True):
        best = np.full(90 * 90, -np.inf, np.float32)
        np.maximum.at(best, splits_of_band, fits)
        totals += best.reshape(90, 90).take(splits, 1).take(splits, 0)
    (left, right), margin = pop_best(totals)
    wanted = 90 * stacks[:, left, None] + stacks[:, right, None]
    return bands(6)[
        np.where(splits_of_band == wanted, band_fits, -np.inf).argmax(1)
    ].ravel(), margin


@cache
def symbol_choices(count):
    """Every set of four symbols, once with each of them first. The first is the sample's."""
    fours = combinations(range(count), 4)
    return np.array([four[turn:] + four[:turn] for four in fours for turn in range(4)])


def best_tiles(scores):
    """A match shows four symbols, and the sample's is on two to four tiles."""
    shortfall = scores - scores.max(1, keepdims=True)
    likely = np.argsort(-np.sort(shortfall, 0)[-2:].sum(0))[:8]
    fits = scores[:, likely[symbol_choices(len(likely))]]
    sample, tiles, others = fits[0, :, 0], fits[1:, :, 0], fits[1:, :, 1:].max(-1)
    order = np.argsort(others - tiles, 0)
    gains = np.take_along_axis(tiles - others, order, 0).cumsum(0)
    totals = (sample + others.sum(0) + gains)[1:4]
    picks = (1 << order).cumsum(0)[1:4]
    best = picks.flat[totals.argmax()]
    margin = totals.max() - totals[picks != best].max()
    return best >> np.arange(12) & 1 == 1, float(margin)

"""From scores to an answer: the valid board that fits them best, which corrects misreadings.

Scores are [clue, symbol], higher for likelier. A board is a sudoku's values from 0, cell by cell,
or which of a match's tiles are picked. Its lead over the runner-up is the solver's confidence.
"""

from functools import cache
from itertools import combinations, permutations, product

import numpy as np
from pictures import clue_numbers


def best_board(challenge, scores):
    if challenge["kind"] == "match":
        return best_tiles(scores)
    size = challenge["size"]
    cells = np.zeros((size * size, size), np.float32)
    cells[clue_numbers(challenge)] = scores
    return best_of_four(cells) if size == 4 else best_of_six(cells)


def any_board(challenge, rng):
    if challenge["kind"] == "match":
        return rng.permutation(12) < 3
    if challenge["size"] == 4:
        return grids_of_four()[rng.integers(288)]
    return best_of_six(rng.random((36, 6), np.float32))[0]


def solution(challenge, board):
    """What `/answer` takes."""
    if challenge["kind"] == "match":
        return np.flatnonzero(board).tolist()
    return {str(cell): int(board[cell]) + 1 for cell in challenge["blanks"]}


def read_right(challenge, scores, board):
    """The share of clues whose best score agrees with the board, with no help from the rules."""
    readings = scores.argmax(1)
    if challenge["kind"] == "match":
        return np.mean((readings[1:] == readings[0]) == board)
    return np.mean(readings == board[clue_numbers(challenge)])


def winner(totals):
    """Takes the best total out of `totals`. Gives its index and its lead."""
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
def grids_of_four():
    grids = np.array([np.vstack(pair) for pair in product(bands(4), repeat=2)])
    return grids[((1 << grids).sum(1) == 0b1111).all(1)].reshape(288, 16)


def best_of_four(cells):
    best, lead = winner(cells[np.arange(16), grids_of_four()].sum(1))
    return grids_of_four()[best], lead


@cache
def tables_of_six():
    """Bands fit together or not by how each box deals its six symbols to its three columns.

    There are 90 such deals, and 900 triples of them that make a stack of boxes.
    """
    pairs = (1 << bands(6)).sum(1).reshape(-1, 3)
    deals, deal_of_box = np.unique(pairs, axis=0, return_inverse=True)
    stacks = np.argwhere((deals[:, None, None] | deals[:, None] | deals == 0b111111).all(-1))
    rows, rows_of_band = np.unique(bands(6).reshape(-1, 6), axis=0, return_inverse=True)
    return deal_of_box.reshape(-1, 2) @ [90, 1], stacks.T, rows, rows_of_band.reshape(-1, 2).T


def best_of_six(cells):
    """Exact over all 28,200,960 grids: the best band for each two deals, then the best stacks."""
    deals_of_band, stacks, rows, (top, bottom) = tables_of_six()
    row_fits = cells.reshape(6, 6, 6)[:, np.arange(6), rows].sum(-1)
    band_fits = row_fits[0::2].take(top, 1) + row_fits[1::2].take(bottom, 1)
    totals = np.zeros((900, 900), np.float32)
    for fits, deals in zip(band_fits, stacks, strict=True):
        best = np.full(90 * 90, -np.inf, np.float32)
        np.maximum.at(best, deals_of_band, fits)
        totals += best.reshape(90, 90).take(deals, 1).take(deals, 0)
    (left, right), lead = winner(totals)
    wanted = 90 * stacks[:, left, None] + stacks[:, right, None]
    return bands(6)[np.where(deals_of_band == wanted, band_fits, -np.inf).argmax(1)].ravel(), lead


@cache
def casts(count):
    """Every choice of four symbols, with each of them first, as the sample's."""
    fours = combinations(range(count), 4)
    return np.array([four[turn:] + four[:turn] for four in fours for turn in range(4)])


def best_tiles(scores):
    """A match shows four symbols, and the sample's is on two to four tiles."""
    shortfall = scores - scores.max(1, keepdims=True)
    likely = np.argsort(-np.sort(shortfall, 0)[-2:].sum(0))[:8]
    fits = scores[:, likely[casts(len(likely))]]
    sample, tiles, others = fits[0, :, 0], fits[1:, :, 0], fits[1:, :, 1:].max(-1)
    order = np.argsort(others - tiles, 0)
    gains = np.take_along_axis(tiles - others, order, 0).cumsum(0)
    totals = (sample + others.sum(0) + gains)[1:4]
    picks = (1 << order).cumsum(0)[1:4]
    best = picks.flat[totals.argmax()]
    lead = totals.max() - totals[picks != best].max()
    return best >> np.arange(12) & 1 == 1, float(lead)

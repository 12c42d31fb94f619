"""Measures one solver on one variant."""

import time
from dataclasses import dataclass, replace

import numpy as np
import rules
from pictures import clues, sheet
from product import TEST_SEED, labelled

rng = np.random.default_rng()


@dataclass
class Result:
    passed: np.ndarray  # for each puzzle, the most confident first
    per_clue: float
    seconds: float  # of CPU for a puzzle: decoding, reading and the rules

    def __str__(self):
        tenth = self.passed[: max(1, len(self.passed) // 10)]
        shares = self.passed.mean(), tenth.mean(), self.per_clue
        return "{:.1f} / {:.0f} / {:.1f}".format(*np.multiply(shares, 100))


def blind(count, api):
    """How many of `count` guesses pass."""
    challenges = (api.challenge() for _ in range(count))
    return sum(api.accepts(challenge, rules.guess(challenge, rng)) for challenge in challenges)


def score(reader, shown):
    """A reader's scores, with ties broken at random."""
    scores = reader.read(shown)
    return scores + rng.random(scores.shape) * 1e-4


def through_api(reader, variant, count, api):
    """The server judges the answers. It reveals no clues, so labelled puzzles judge the reading."""
    attempts, start = [], time.process_time()
    for _ in range(count):
        challenge = api.challenge()
        solution, lead = rules.answer(challenge, score(reader, clues(challenge, variant.pack)))
        attempts.append((lead, api.accepts(challenge, solution)))
    seconds = (time.process_time() - start) / count
    hits = [hits for *_, hits in readings(reader, variant, count)]
    return Result(by_confidence(attempts), np.mean(hits), seconds)


def offline(reader, variant, count):
    """Labelled sudokus judge both, which spares building the server while tuning the renderer."""
    attempts, hits, start = [], [], time.process_time()
    for challenge, scores, right in readings(reader, variant, count):
        solution, lead = rules.answer(challenge, scores)
        truth = np.eye(challenge["size"])[np.subtract(challenge["clues"], 1)]
        attempts.append((lead, solution == rules.answer(challenge, truth)[0]))
        hits.append(right)
    return Result(by_confidence(attempts), np.mean(hits), (time.process_time() - start) / count)


def readings(reader, variant, count):
    """Yields labelled puzzles with their scores, and which clues were read right without rules."""
    for challenge in labelled(variant, count, TEST_SEED):
        shown = clues(challenge, variant.pack)
        truth = np.take(shown.symbols, np.subtract(challenge["clues"], 1))
        if variant.kind == "match":
            shown = replace(shown, symbols=tuple(range(len(sheet(variant.pack)))))
        scores = score(reader, shown)
        yield challenge, scores, np.take(shown.symbols, scores.argmax(1)) == truth


def by_confidence(attempts):
    return np.array([passed for _, passed in sorted(attempts, key=lambda attempt: -attempt[0])])

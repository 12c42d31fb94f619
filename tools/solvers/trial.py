"""Gives the same puzzles to several solvers, and records how each does.

A token gets one try, so the answer that most solvers give is sent. A puzzle has one right answer:
once the server accepts it, every solver's answer is judged, and the clues are known too.
"""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import rules
from pictures import clues
from programs import TEST_SEED, labelled
from readers import READERS

rng = np.random.default_rng()


class Attempt(NamedTuple):
    scores: np.ndarray
    board: np.ndarray
    margin: float
    solution: dict | list


@dataclass
class Solver:
    reader: object
    verdicts: list = field(default_factory=list)  # margin, and whether it passed
    clue_accuracy: list = field(default_factory=list)  # for the puzzles whose clues are known
    seconds: float = 0

    def attempt(self, challenge, shown):
        start = time.process_time()
        scores = self.reader.read(shown)
        scores = scores + 1e-4 * rng.random(scores.shape)  # breaks ties
        board, margin = rules.best_board(challenge, scores)
        self.seconds += time.process_time() - start
        return Attempt(scores, board, margin, rules.solution(challenge, board))

    def record(self, challenge, attempt, truth):
        passed = truth is not None and attempt.solution == rules.solution(challenge, truth)
        self.verdicts.append((attempt.margin, passed))
        if truth is not None:
            self.clue_accuracy.append(rules.clue_accuracy(challenge, attempt.scores, truth))

    def refused(self):
        """How many puzzles stayed unsolved, because the server refused the answer sent."""
        return len(self.verdicts) - len(self.clue_accuracy)

    def figures(self):
        """Percentages: passed / passed of the most confident tenth / clues read right."""
        passed = [100 * passed for _, passed in sorted(self.verdicts, key=lambda v: -v[0])]
        tenth = passed[: max(1, len(passed) // 10)]
        # A refused puzzle's clues are unknown. Leaving out over 1% would overstate the accuracy.
        is_fair = self.refused() <= len(passed) / 100
        per_clue = f"{100 * np.mean(self.clue_accuracy):.1f}" if is_fair else "?"
        return f"{np.mean(passed):.1f} / {np.mean(tenth):.0f} / {per_clue}"


def run(variant, names, count, training_scale, api):
    """Runs the named solvers on `count` puzzles: the server's, or labelled ones if no `api`."""
    solvers = {name: Solver(READERS[name](variant, training_scale)) for name in names}
    # All solvers may fail on a raw picture, so a referee that cleans it first finds the answer.
    cleaned = variant._replace(view="cleaned")
    referee = (
        Solver(READERS["edges"](cleaned, training_scale)) if api and variant != cleaned else None
    )

    issued = api and (api.challenge() for _ in range(count))
    for challenge in issued or labelled(variant, count, TEST_SEED):
        shown = clues(challenge, variant)
        attempts = [solver.attempt(challenge, shown) for solver in solvers.values()]
        if not api:
            known = np.eye(challenge["size"])[np.subtract(challenge["clues"], 1)]
            truth = rules.best_board(challenge, known)[0]
        else:
            sent = (
                referee.attempt(challenge, clues(challenge, cleaned)) if referee else vote(attempts)
            )
            truth = sent.board if api.accepts(challenge, sent.solution) else None
        for solver, attempt in zip(solvers.values(), attempts, strict=True):
            solver.record(challenge, attempt, truth)
    return solvers


def vote(attempts):
    """The commonest answer. A tie goes to the later solver, since they are listed weakest first."""
    solutions = [attempt.solution for attempt in attempts]
    return max(reversed(attempts), key=lambda attempt: solutions.count(attempt.solution))


def blind(count, api):
    """How many of `count` guesses the server accepts."""
    challenges = (api.challenge() for _ in range(count))
    return sum(api.accepts(c, rules.solution(c, rules.random_board(c, rng))) for c in challenges)

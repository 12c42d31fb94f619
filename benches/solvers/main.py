"""Runs our own solvers against a local server, and prints how often they pass."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import trial
from pictures import ROOT
from product import Variant, build, connect, serve
from readers import READERS
from readers.tesseract import ALPHABETS

DEFAULT = [Variant("sudoku", "digits", level) for level in ("off", "normal", "strong")]
OTHERS = [
    Variant(kind, pack, level)
    for kind, pack in [
        ("sudoku", "letters"),
        ("sudoku", "shapes"),
        ("sudoku", "icons"),
        ("sudoku6", "digits"),
        ("match", "icons"),
    ]
    for level in ("normal", "strong")
]
GUESSES = {
    Variant("sudoku", "digits", "normal"): 30_000,
    Variant("sudoku6", "digits", "normal"): 1000,
    Variant("match", "icons", "normal"): 10_000,
}
QUICK_EFFORT = 0.3


def variant(name):
    return Variant(*name.split("."))


def parse_options():
    parser = argparse.ArgumentParser(prog="benches/solvers/run", description=__doc__)
    add = parser.add_argument
    add("variants", nargs="*", type=variant, help="such as sudoku6.letters.strong")
    add("--quick", action="store_true", help="the default 4×4, 100 puzzles a figure, no network")
    add("--puzzles", type=int, help="puzzles a figure, in place of 1000")
    add("--solvers", nargs="+", choices=["blind", *READERS])
    add("--offline", action="store_true", help="judge labelled sudokus, with no server")
    add("--server", type=Path, help="a binary to run, in place of a release build")
    add("--jobs", type=int, default=os.cpu_count(), help="processes to run at once")
    options = parser.parse_args()

    left_out = {"blind", "network"} if options.quick else {"blind"} if options.offline else ()
    options.solvers = options.solvers or [s for s in ["blind", *READERS] if s not in left_out]
    options.variants = options.variants or (DEFAULT if options.quick else DEFAULT + OTHERS)
    options.puzzles = options.puzzles or (100 if options.quick else 1000)
    if options.offline and "blind" in options.solvers:
        parser.error("blind guesses need the server")
    return options


def measure(solver, variants, options):
    """One solver on variants of one pack, which share its templates or its training."""
    cells = {}
    for variant in variants:
        with nullcontext() if options.offline else serve(options.server, variant) as port:
            cells[variant, solver] = figure(solver, variant, port, options)
    return cells


def figure(solver, variant, port, options):
    if solver == "blind":
        count = GUESSES[variant]
        with connect(port) as api:
            passes = trial.blind(count, api)
        text = f"{passes} of {count:,} ({passes / count:.2%})"
        print(f"{variant!s:24}{solver:10}{text:>22}", file=sys.stderr)
        return text
    reader = READERS[solver](variant, QUICK_EFFORT if options.quick else 1)
    if options.offline:
        result = trial.offline(reader, variant, options.puzzles)
    else:
        with connect(port) as api:
            result = trial.through_api(reader, variant, options.puzzles, api)
    print(f"{variant!s:24}{solver:10}{result!s:>22}{result.seconds * 1e3:6.1f} ms", file=sys.stderr)
    return str(result)


def applies(solver, variant):
    if solver == "blind":
        return variant in GUESSES
    return solver != "tesseract" or variant.pack in ALPHABETS


def print_table(cells, variants, solvers):
    rows = [["puzzle", "symbols", "distortion", *solvers], ["---"] * (3 + len(solvers))]
    rows += [[*v, *(cells.get((v, solver), "–") for solver in solvers)] for v in variants]
    print("% passed / % passed of the most confident tenth / % of clues read right\n")
    for row in rows:
        print("|", " | ".join(row), "|")


def main():
    options = parse_options()
    build(Path(__file__).parent / "labelled", "labelled")
    if not options.offline and not options.server:
        options.server = build(ROOT, "sudoku-captcha")

    cells, jobs = {}, []
    with ProcessPoolExecutor(options.jobs) as pool:
        for pack in dict.fromkeys(variant.pack for variant in options.variants):
            for solver in options.solvers:
                variants = [v for v in options.variants if v.pack == pack and applies(solver, v)]
                jobs.append(pool.submit(measure, solver, variants, options))
        for job in jobs:
            cells |= job.result()
    print_table(cells, options.variants, options.solvers)


if __name__ == "__main__":
    main()

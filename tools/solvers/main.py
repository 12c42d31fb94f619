"""Runs our own solvers against a local server, and prints how often they pass."""

import argparse
import os
import sys
from collections import ChainMap, defaultdict
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from itertools import repeat
from pathlib import Path

import trial
from programs import Variant, build, serve
from readers import READERS
from readers.tesseract import ALPHABETS

DEFAULT = [Variant("sudoku", "digits", level) for level in ("off", "normal", "strong")]
DEFAULT += [variant._replace(view="raw") for variant in DEFAULT[1:]]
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
BLIND_GUESSES = {
    Variant("sudoku", "digits", "normal"): 30_000,
    Variant("sudoku6", "digits", "normal"): 1000,
    Variant("match", "icons", "normal"): 10_000,
}
QUICK_TRAINING_SCALE = 0.3


def variant(name):
    return Variant(*name.split("."))


def parse_options():
    parser = argparse.ArgumentParser(prog="tools/solvers/run", description=__doc__)
    add = parser.add_argument
    add(
        "variants",
        nargs="*",
        type=variant,
        help="such as sudoku6.letters.strong or match.icons.normal.raw",
    )
    add("--quick", action="store_true", help="the default 4×4, 100 puzzles each, no neural network")
    add("--puzzles", type=int, help="puzzles for each variant, in place of 1000")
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
    if options.offline and any(variant.kind == "match" for variant in options.variants):
        parser.error("a match needs the server: name the sudokus to run offline")
    return options


def measure(variants, options):
    """Rows of the table. Variants of one pack and view share templates and training."""
    rows = {}
    for variant in variants:
        names = [name for name in READERS if name in options.solvers]
        if variant.pack not in ALPHABETS:
            names = [name for name in names if name != "tesseract"]
        if not names:
            continue
        training_scale = QUICK_TRAINING_SCALE if options.quick else 1
        with nullcontext() if options.offline else serve(options.server, variant) as api:
            solvers = trial.run(variant, names, options.puzzles, training_scale, api)
        rows[variant] = {name: solver.figures() for name, solver in solvers.items()}
        rows[variant]["refused"] = str(solvers[names[0]].refused())
        for name, solver in solvers.items():
            milliseconds = 1000 * solver.seconds / options.puzzles
            progress(f"{variant!s:32}{name:10}{solver.figures():>20}{milliseconds:6.1f} ms")
    return rows


def guess(variant, options):
    count = BLIND_GUESSES[variant]
    with serve(options.server, variant) as api:
        passes = trial.blind(count, api)
    line = f"{variant.kind}: {passes} of {count:,} blind guesses passed ({passes / count:.3%})"
    progress(line)
    return line


def progress(line):
    print(line, file=sys.stderr)


def print_table(rows, options):
    columns = [*(name for name in READERS if name in options.solvers), "refused"]
    lines = [["puzzle", "symbols", "distortion", "view", *columns], ["---"] * (4 + len(columns))]
    for variant in filter(rows.get, options.variants):
        lines.append([*variant, *(rows[variant].get(column, "–") for column in columns)])
    print("% passed / % passed of the most confident tenth / % of clues read right\n")
    for line in lines:
        print("|", " | ".join(line), "|")


def main():
    options = parse_options()
    build("labelled")
    if not options.offline and not options.server:
        options.server = build("sudoku-captcha")

    groups = defaultdict(list)
    for variant in options.variants:
        groups[variant.pack, variant.view].append(variant)
    guessed = [v for v in options.variants if v in BLIND_GUESSES and "blind" in options.solvers]
    with ProcessPoolExecutor(options.jobs) as pool:
        tables = pool.map(measure, groups.values(), repeat(options))
        guesses = pool.map(guess, guessed, repeat(options))
        rows, lines = dict(ChainMap(*tables)), list(guesses)
    if rows:
        print_table(rows, options)
    print("", *lines, sep="\n")


if __name__ == "__main__":
    main()

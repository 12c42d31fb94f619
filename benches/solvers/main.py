"""Runs our own solvers against a local server, and prints how often they pass."""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

import trial
from pictures import ROOT
from product import Variant, build, connect, serve
from readers import READERS


def main():
    parser = argparse.ArgumentParser(prog="benches/solvers/run", description=__doc__)
    parser.add_argument("variants", nargs="*", metavar="KIND.PACK.LEVEL")
    parser.add_argument("--quick", action="store_true", help="100 puzzles a figure, no network")
    parser.add_argument("--puzzles", type=int, help="puzzles a figure")
    parser.add_argument("--solvers", nargs="+", choices=READERS, default=list(READERS))
    parser.add_argument("--offline", action="store_true", help="use no server; sudokus only")
    parser.add_argument("--server", type=Path, help="a binary to run in place of a release build")
    options = parser.parse_args()
    names = options.variants or ["sudoku.digits.normal", "sudoku.digits.strong"]
    count = options.puzzles or (100 if options.quick else 1000)
    build(Path(__file__).parent / "labelled", "labelled")
    binary = options.offline or options.server or build(ROOT, "sudoku-captcha")
    print("% passed / % of the most confident tenth / % of clues read right", file=sys.stderr)
    for variant in (Variant(*name.split(".")) for name in names):
        with nullcontext() if options.offline else serve(binary, variant) as port:
            for name in options.solvers:
                if name == "tesseract" and variant.pack not in ("digits", "letters"):
                    continue
                reader = READERS[name](variant, 0.3 if options.quick else 1)
                if options.offline:
                    result = trial.offline(reader, variant, count)
                else:
                    with connect(port) as api:
                        result = trial.through_api(reader, variant, count, api)
                print(
                    f"{variant!s:24}{name:10}{result!s:>20}{1000 * result.seconds:6.1f} ms",
                    flush=True,
                )


if __name__ == "__main__":
    main()

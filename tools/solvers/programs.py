"""The two programs that the bench runs: the server, and the generator of labelled puzzles."""

import http.client
import json
import os
import re
import secrets
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Thread
from typing import NamedTuple

import numpy as np
from pictures import ROOT, clues

TARGET = ROOT / "target"
TRAINING_SEED, TEST_SEED = 1, 2


class Variant(NamedTuple):
    kind: str
    pack: str
    level: str
    view: str = "cleaned"  # or "raw": the solver gets the picture in grey, clutter and all

    def __str__(self):
        return ".".join(self)


def build(name):
    command = ["cargo", "build", "--release", "--quiet", "--package", name]
    subprocess.run(command, cwd=ROOT, check=True)
    return TARGET / "release" / name


def labelled(variant, count, seed):
    """Yields challenges that no server issued, each with `clues`, the true values from 1."""
    # A match's tiles are drawn as a 4×4's clues are, so a 4×4 can provide the training data.
    kind = "sudoku" if variant.kind == "match" else variant.kind
    arguments = kind, variant.pack, variant.level, str(count), str(seed)
    command = [TARGET / "release" / "labelled", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as generator:
        yield from map(json.loads, generator.stdout)
    if generator.returncode:
        raise RuntimeError(f"no labelled puzzles for {variant}")


def training_examples(variant, count):
    """Yields the cells of training puzzles, with each cell's column of the sheet."""
    for challenge in labelled(variant, count, TRAINING_SEED):
        shown = clues(challenge, variant)
        yield shown.cells, np.take(shown.symbols, np.subtract(challenge["clues"], 1))


class Api:
    def __init__(self, connection):
        self.connection = connection

    def challenge(self):
        return self.post("/challenge", {}, expected={200})

    def accepts(self, challenge, solution):
        answer = {"token": challenge["token"], "solution": solution}
        return "verification_id" in self.post("/answer", answer, expected={200, 422})

    def post(self, path, body, expected):
        self.connection.request("POST", path, json.dumps(body).encode())
        reply = self.connection.getresponse()
        text = reply.read()
        if reply.status not in expected:
            raise RuntimeError(f"{path} answered {reply.status}: {text.decode()}")
        return json.loads(text)


@contextmanager
def serve(binary, variant):
    """Runs a server on loopback with one site, no limits and no work."""
    settings = f"""
        listen = "127.0.0.1:0"
        [limits]
        enabled = false
        [[site]]
        key = "00000000-0000-4000-8000-000000000288"
        secrets = ["0x{secrets.token_hex(20)}"]
        hostnames = ["localhost"]
        work = "off"
        puzzle = "{variant.kind}"
        symbols = ["{variant.pack}"]
        distortion = "{variant.level}"
    """
    # The service's environment variables would override the file.
    env = {name: value for name, value in os.environ.items() if "SUDOKU_CAPTCHA" not in name}
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.toml")
        config.write_text(settings)
        command = [binary, "serve", "--config", config]
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
            # The server logs wrong answers, and would block if nothing read the pipe.
            drain = Thread(target=server.stderr.read)
            try:
                port = port_in(server.stderr)
                connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
                drain.start()
                with closing(connection):
                    yield Api(connection)
            finally:
                server.kill()


def port_in(log):
    lines = []
    for line in log:
        if address := re.search(r"listening on http://127\.0\.0\.1:(\d+)", line):
            return int(address[1])
        lines.append(line)
    raise RuntimeError(f"the server did not start:\n{''.join(lines)}")

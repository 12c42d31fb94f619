"""Servers as child processes."""

import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
TIMEOUT = 120


def environment(**variables):
    """PATH and `variables` alone, so that a child inherits no proxy or other setting."""
    return {"PATH": os.environ["PATH"], **variables}


@contextmanager
def run_server(command, **variables):
    """Runs a server, and yields the URL from its "listening on" line."""
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, env=environment(**variables), stdout=log, stderr=log)
        try:
            yield _wait_for_url(process, Path(log.name))
        finally:
            process.kill()
            process.wait()


def _wait_for_url(process, log):
    deadline = time.monotonic() + TIMEOUT
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"listening on (http://127\.0\.0\.1:\d+)\D", log.read_text()):
            return found[1]
        time.sleep(0.05)
    raise RuntimeError(f"{process.args} did not start:\n{log.read_text()}")

"""Unmodified client libraries of reCAPTCHA, hCaptcha and Turnstile, pointed at the service.

Each is driven by a small program in libraries/, which takes ids as arguments and prints a line for
each: `accepted`, or `refused` with the library's reason. A library that throws fails the test.
"""

import subprocess
import sys
import time

import pytest

from support.process import ROOT, TIMEOUT, environment
from support.service import run_service

PYTHON = [sys.executable, ROOT / "tests/clients/libraries/verify.py"]
NODE = ["node", ROOT / "tests/clients/libraries/verify.js"]

# The command, and what the library says of a spent or an expired id.
LIBRARIES = {
    "Flask-WTF": ([*PYTHON, "flask_wtf"], "The response parameter is missing."),
    "Flask-xCaptcha": ([*PYTHON, "flask_xcaptcha"], "False"),
    "django-recaptcha": ([*PYTHON, "django_recaptcha"], "captcha_invalid"),
    "drf-recaptcha": ([*PYTHON, "drf_recaptcha"], "captcha_invalid"),
    "django-hCaptcha": ([*PYTHON, "django_hcaptcha"], "invalid_hcaptcha"),
    "django-turnstile": ([*PYTHON, "django_turnstile"], "invalid_turnstile"),
    "better-auth as reCAPTCHA": ([*NODE, "better-auth/recaptcha"], "VERIFICATION_FAILED"),
    "better-auth as hCaptcha": ([*NODE, "better-auth/hcaptcha"], "VERIFICATION_FAILED"),
    "better-auth as Turnstile": ([*NODE, "better-auth/turnstile"], "VERIFICATION_FAILED"),
    "recaptcha2": ([*NODE, "recaptcha2"], "timeout-or-duplicate"),
    "hcaptcha crate": ([ROOT / "target/debug/hcaptcha-crate"], "timeout-or-duplicate"),
}

pytestmark = pytest.mark.parametrize("library", LIBRARIES)


def verdicts(library, service, *ids, url_end=""):
    command, _ = LIBRARIES[library]
    variables = service.variables()
    for name in ("CAPTCHA_URL", "CAPTCHA_HTTPS_HOST"):
        variables[name] += url_end
    result = subprocess.run(
        [*command, *ids],
        env=environment(**variables),
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def refusal_as_spent(library):
    return f"refused: {LIBRARIES[library][1]}"


def forged(genuine):
    """A genuine id with one character changed."""
    middle = len(genuine) // 2
    return genuine[:middle] + ("b" if genuine[middle] == "a" else "a") + genuine[middle + 1 :]


@pytest.fixture(scope="module")
def expired(tmp_path_factory):
    """A service with an id for each library, each unused and expired."""
    with run_service(tmp_path_factory.mktemp("short-ttl"), verification_ttl=1) as service:
        ids = {library: service.solve() for library in LIBRARIES}
        time.sleep(2)
        yield service, ids


def test_accepts_a_fresh_id_once_and_no_forged_one(library, service):
    fresh = service.solve()
    made_up, altered, first, replayed = verdicts(
        library, service, "x" * len(fresh), forged(fresh), fresh, fresh
    )
    assert made_up.startswith("refused: ")
    assert altered.startswith("refused: ")
    assert first == "accepted"
    assert replayed == refusal_as_spent(library)


def test_a_base_url_may_end_in_a_slash(library, service):
    assert verdicts(library, service, service.solve(), url_end="/") == ["accepted"]


def test_refuses_an_expired_id(library, expired):
    service, ids = expired
    assert verdicts(library, service, ids[library]) == [refusal_as_spent(library)]

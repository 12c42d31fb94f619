"""The real binary, with one site and no test keys."""

import json
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import requests

from support import puzzle
from support.process import ROOT, TIMEOUT, run_server
from support.tls import tls_proxy

SITEKEY = "3b8f1c0e-52a4-4d7b-9c16-7e0a4f2d8b95"
SECRET = "0x5f0c7e2a9b4d41c8a3e6f1907b2d8c4e6a1f3b5d"

CONFIG = """
listen = "127.0.0.1:0"
verification_ttl = {verification_ttl}

[limits]
allow = "127.0.0.0/8"

[[site]]
key = "{sitekey}"
secrets = ["{secret}"]
hostnames = ["shop.test"]
distortion = "off"
work = "off"
deny_email_domains = "domains.txt"
"""

http = requests.Session()
http.trust_env = False


@dataclass
class Service:
    url: str
    https_host: str
    certificate: Path

    def solve(self, action="signup"):
        """A verification id, for an action on the host `shop.test`."""
        challenge = self._post("challenge", sitekey=SITEKEY, action=action)
        reply = self._post("answer", token=challenge["token"], solution=puzzle.solve(challenge))
        return reply["verification_id"]

    def variables(self):
        """The environment variables that point a client or an example at the service."""
        return {
            "CAPTCHA_URL": self.url,
            "CAPTCHA_HTTPS_HOST": self.https_host,
            "CAPTCHA_SITEKEY": SITEKEY,
            "CAPTCHA_SECRET": SECRET,
            "SSL_CERT_FILE": str(self.certificate),
        }

    def _post(self, route, **fields):
        headers = {"Origin": "https://shop.test"}
        reply = http.post(
            f"{self.url}/{route}", json.dumps(fields), headers=headers, timeout=TIMEOUT
        )
        assert reply.status_code == 200, reply.text
        return reply.json()


@contextmanager
def run_service(folder, verification_ttl):
    (folder / "domains.txt").write_text("spam.test\n")
    config = folder / "config.toml"
    config.write_text(
        CONFIG.format(verification_ttl=verification_ttl, sitekey=SITEKEY, secret=SECRET)
    )
    with (
        run_server([ROOT / "target/debug/sudoku-captcha", "serve", "--config", config]) as url,
        tls_proxy(folder, urlsplit(url).port) as (https_host, certificate),
    ):
        yield Service(url, https_host, certificate)

"""A sign-up form behind sudoku-captcha, with Python's standard library alone.

Make keys with `sudoku-captcha new-site --env 127.0.0.1`, start the service with those variables,
and give the same keys to this:

    CAPTCHA_SITEKEY=… CAPTCHA_SECRET=… python3 examples/python/server.py
"""

import json
import os
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode
from urllib.request import urlopen

SERVICE = os.environ.get("CAPTCHA_URL", "http://127.0.0.1:8080")
SITEKEY = os.environ["CAPTCHA_SITEKEY"]
SECRET = os.environ["CAPTCHA_SECRET"]
FIELD = "sudoku-captcha-response"
MAX_BODY = 16 * 1024
MESSAGES = {
    "email-rate-limited": "This address was used too often. Please try again tomorrow.",
    "email-blocked": "We cannot accept this address. Please use another.",
}


def sign_up(fields):
    verification_id = fields.get(FIELD, "")
    email = fields.get("email", "")

    # Verifying spends the id, so rules that anyone may know come first, and the form goes back with
    # the id unspent. What a bot could learn from (a taken name, a login) must wait until after.
    if "@" not in email:
        return 422, form("Enter your email address.", verification_id)
    if len(fields.get("password", "")) < 12:
        return 422, form("Choose a password of at least 12 characters.", verification_id)

    try:
        verdict = verify(verification_id, email)
    except OSError as error:
        print(f"cannot verify: {error}", flush=True)
        return 503, form("Please try again in a moment.")

    if not verdict["success"]:
        return 403, form(MESSAGES.get(verdict["error-codes"][0], "Please solve the puzzle."))
    return 200, "<p>Welcome!</p>"


def verify(verification_id, email):
    fields = {
        "secret": SECRET,
        "response": verification_id,
        "email": email,
        "expected_action": "signup",
    }
    with urlopen(f"{SERVICE}/verify", urlencode(fields).encode(), timeout=10) as reply:
        return json.load(reply)


def form(message="", unspent_id=""):
    if unspent_id:
        captcha = f'<input type="hidden" name="{FIELD}" value="{escape(unspent_id)}">'
    else:
        captcha = f'<sudoku-captcha sitekey="{SITEKEY}" action="signup"></sudoku-captcha>'
    return f"""<script src="{SERVICE}/widget.js" defer></script>
<form method="post">
  <p role="alert">{message}</p>
  <p><label>Email <input type="email" name="email" required></label></p>
  <p><label>Password <input type="password" name="password"></label></p>
  {captcha}
  <p><button>Sign up</button></p>
</form>"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_page(200, form())

    def do_POST(self):
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > MAX_BODY:
            self.send_page(413, form("That was too much."))
            return
        body = self.rfile.read(int(length)).decode(errors="replace")
        self.send_page(*sign_up(dict(parse_qsl(body))))

    def send_page(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f'<!doctype html><html lang="en"><title>Sign up</title>{body}'.encode())


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "3000"))), Handler)
    print(f"listening on http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()

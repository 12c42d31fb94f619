"""A site that was written for reCAPTCHA. Only its four settings know of the service."""

import os
import secrets

from flask import Flask, render_template_string
from flask_wtf import FlaskForm, RecaptchaField
from werkzeug.serving import make_server

app = Flask(__name__)
app.config.update(
    SECRET_KEY=secrets.token_hex(),
    RECAPTCHA_PUBLIC_KEY=os.environ["CAPTCHA_SITEKEY"],
    RECAPTCHA_PRIVATE_KEY=os.environ["CAPTCHA_SECRET"],
    RECAPTCHA_SCRIPT=os.environ["CAPTCHA_URL"] + "/recaptcha/api.js",
    RECAPTCHA_VERIFY_SERVER=os.environ["CAPTCHA_URL"] + "/recaptcha/api/siteverify",
)

PAGE = """<!doctype html><title>Sign up</title>
<form method="post">{{ form.csrf_token }}{{ form.recaptcha }}<button>Sign up</button></form>"""


class SignUp(FlaskForm):
    recaptcha = RecaptchaField()


@app.get("/")
def show():
    return render_template_string(PAGE, form=SignUp())


@app.post("/")
def sign_up():
    return f"<h1>validate() is {SignUp().validate()}</h1>"


if __name__ == "__main__":
    server = make_server("127.0.0.1", 0, app, threaded=True)
    print(f"http://127.0.0.1:{server.port}/", flush=True)
    server.serve_forever()

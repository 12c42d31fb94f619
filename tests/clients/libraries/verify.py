"""`verify.py LIBRARY ID…`: checks each id through a Python library, as a site would.

Each function sets one library up with its documented settings alone, and returns a check that gives
the library's reasons for refusing an id: none if it accepts it.
"""

import os
import sys

URL = os.environ["CAPTCHA_URL"]
HTTPS_HOST = os.environ["CAPTCHA_HTTPS_HOST"]
SECRET = os.environ["CAPTCHA_SECRET"]


def flask_wtf():
    from flask import Flask
    from flask_wtf import FlaskForm, RecaptchaField

    app = Flask(__name__)
    app.config.update(
        WTF_CSRF_ENABLED=False,
        RECAPTCHA_PRIVATE_KEY=SECRET,
        RECAPTCHA_VERIFY_SERVER=f"{URL}/recaptcha/api/siteverify",
    )

    class Form(FlaskForm):
        captcha = RecaptchaField()

    def check(response):
        with app.test_request_context(method="POST", data={"g-recaptcha-response": response}):
            form = Form()
            return [] if form.validate() else form.captcha.errors

    return check


def flask_xcaptcha():
    from flask import Flask
    from flask_xcaptcha import XCaptcha

    app = Flask(__name__)
    app.config.update(XCAPTCHA_SECRET_KEY=SECRET, XCAPTCHA_VERIFY_URL=f"{URL}/siteverify")
    xcaptcha = XCaptcha(app)

    def check(response):
        with app.test_request_context(method="POST", data={"g-recaptcha-response": response}):
            verdict = xcaptcha.verify()
            return [] if verdict is True else [repr(verdict)]

    return check


def django_recaptcha():
    start_django(RECAPTCHA_PRIVATE_KEY=SECRET, RECAPTCHA_DOMAIN=HTTPS_HOST)
    from django_recaptcha.fields import ReCaptchaField

    return django_form(ReCaptchaField(), "g-recaptcha-response")


def django_hcaptcha():
    start_django(HCAPTCHA_SECRET=SECRET, HCAPTCHA_VERIFY_URL=f"{URL}/siteverify")
    from hcaptcha.fields import hCaptchaField

    return django_form(hCaptchaField(), "h-captcha-response")


def django_turnstile():
    start_django(TURNSTILE_SECRET=SECRET, TURNSTILE_VERIFY_URL=f"{URL}/turnstile/v0/siteverify")
    from turnstile.fields import TurnstileField

    return django_form(TurnstileField(), "cf-turnstile-response")


def drf_recaptcha():
    start_django(DRF_RECAPTCHA_SECRET_KEY=SECRET, DRF_RECAPTCHA_DOMAIN=HTTPS_HOST)
    from django.test import RequestFactory
    from drf_recaptcha.fields import ReCaptchaV2Field
    from rest_framework.serializers import Serializer

    class Signup(Serializer):
        captcha = ReCaptchaV2Field()

    def check(response):
        signup = Signup(data={"captcha": response}, context={"request": RequestFactory().post("/")})
        return [] if signup.is_valid() else [error.code for error in signup.errors["captcha"]]

    return check


def start_django(**options):
    import django
    from django.conf import settings

    settings.configure(USE_I18N=False, **options)
    django.setup()


def django_form(field, field_name):
    from django.forms import Form

    class Signup(Form):
        captcha = field

    def check(response):
        form = Signup({field_name: response})
        return [] if form.is_valid() else [error.code for error in form.errors["captcha"].as_data()]

    return check


def stay_on_loopback(event, arguments):
    """A library that ignores its setting must fail here, not send the secret to its vendor."""
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        sys.exit(f"the library asked for {arguments[0]}")


if __name__ == "__main__":
    sys.addaudithook(stay_on_loopback)
    _, library, *responses = sys.argv
    check = globals()[library]()
    for response in responses:
        reasons = check(response)
        print(f"refused: {', '.join(reasons)}" if reasons else "accepted")

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold.text.secrets import MASK, mask, mask_value

# Assembled from pieces, so that no scanner takes this file for a leak.
RANDOM = "q7Lm" + "Z2xv" * 9
WEAK = "tulip" + "42"
PEM = "-----{} RSA PRIVATE" + " KEY-----"


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("id {} here", "AK" + "IA" + "Q7LMZ2XV" * 2),
        ("({})", "gh" + "p_" + RANDOM),
        ("{}", "gl" + "pat-" + RANDOM),
        ("{}", "xo" + "xb-" + RANDOM),
        ("{}", "sk" + "_live_" + RANDOM),
        ("{}", "sk" + "-ant-" + RANDOM),
        ("{} expired", ".".join(["ey" + "J" + RANDOM] * 3)),
        ("key:\n{}\ndone", "\n".join([PEM.format("BEGIN"), RANDOM, PEM.format("END")])),
        ("postgres://desk:{}@db.test/loans", WEAK),
        ("redis://:{}@cache.test", "a@b#" + WEAK),
        ("git clone https://{}@git.test/desk", RANDOM),
        ("https://files.test/a?sig={}&x=1", RANDOM),
        ("https://files.test/a?access_token={}&x=1", WEAK),
        ("Authorization: Bearer {}", RANDOM),
        ("Authorization: Basic {}", "ZGVz" + "azpvcGVu"),
        ("curl -u desk:{} https://api.test", WEAK),
        ("DB_PASSWORD={}", "tulips"),
        ("DB_PASS={}", WEAK),
        ("SECRET_KEY_BASE={}", RANDOM),
        ("aws_secret_access_key = {}", "/" + RANDOM),
        ("psql --password {} loans", WEAK),
        ("<password>{}</password>", WEAK),
        ("**Password:** {}", WEAK),
        ("db:\n  password: {}\n  port: 5432", "tulips"),
        ('{{"api_key": "{}"}}', "two words"),
        ('{{"password": "{}"}}', "it's " + WEAK),
        ('password = "{}"', "$" + WEAK + "!"),
        ("token={}", RANDOM * 40),
        ("The password is {}.", WEAK),
        ("The secret is password={}", WEAK),
    ],
    ids=lambda value: value[:24],
)
def test_a_secret_is_masked_and_its_sentence_kept(sentence, secret):
    assert mask(sentence.format(secret)) == sentence.format(MASK)


@pytest.mark.parametrize(
    "prose",
    [
        "The token: stored in a cookie.",
        "Password: must be twelve characters long",
        "password: required",
        "The password is hashed with argon2.",
        "Token: OAuth2 access tokens expire hourly",
        "Read the token: `access_token` holds it",
        "Bearer authentication/authorization is required",
        "Use a bearer token-based-scheme.",
        "max_tokens=4096 and token=3",
        "def login(password=None, id_token=id_token):",
        "bypass=always, first_pass=True, second pass: 1024x768",
        "password = os.environ['DB_PASSWORD']",
        "token = request.headers.token",
        "password: ${DB_PASSWORD} or password=$DB_PASSWORD or <password>",
        "secret=/run/secrets/db2",
        "postgres://desk:${PASSWORD}@db.test and ssh://git@git.test/desk",
        "http://localhost:8080?email=ines@desk.test",
        "docker run -u 1000:1000 desk",
        "Use --password to log in, or --token FILE",
        "commit 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b of task-runner",
    ],
)
def test_prose_and_code_about_secrets_are_left_alone(prose):
    assert mask(prose) == prose


def test_a_value_is_masked_by_its_key_at_any_depth():
    given = {"db": [{"password": "plain", "port": 5432}], "pwd": 271828, "token": "${TOKEN}"}
    masked = {"db": [{"password": MASK, "port": 5432}], "pwd": MASK, "token": "${TOKEN}"}
    assert mask_value(given) == masked


PIECES = ["password", "token", "=", ": ", " is ", '"', "'", "://", "@", ":", " ", "\n", "Bearer "]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, WEAK, RANDOM, "desk"]), max_size=10).map("".join))
def test_masking_twice_is_masking_once(text):
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "token=",
        "token=$",
        "token is ",
        'token:"',
        "token:token",
        "://a:",
        "://",
        "eyJ-",
        "bearer ",
        "bearer a",
        " ",
        "<token>",
        "curl ",
        PEM.format("BEGIN"),
    ],
    ids=lambda unit: unit[:11],
)
def test_hostile_text_takes_linear_time(unit):
    began = time.process_time()
    mask(unit * (200_000 // len(unit)))
    # Quadratic time would be minutes.
    assert time.process_time() - began < 2


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("DB_PASSWORD=Ab3&longTail99", "DB_PASSWORD=[secret]"),
        ("The root password is Ab5;semiTail99", "The root password is [secret]"),
        ("/login?password=Ab3xyz99&next=home", "/login?password=[secret]&next=home"),
        ("Password=Ab3xyz99;User Id=sa", "Password=[secret];User Id=sa"),
        ("export PASSWORD=Ab3xyz99; make && run", "export PASSWORD=[secret]; make && run"),
    ],
)
def test_a_value_runs_on_past_an_ampersand_unless_another_follows(text, masked):
    assert mask(text) == masked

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
        *(
            ("It failed with {}.", prefix + RANDOM)
            for prefix in ("sk-" + "svcacct-", "xa" + "pp-1-", "GOC" + "SPX-", "unheard_of_")
        ),
        ("API_KEY_EU={}", RANDOM),
        ("DB_PASSWORD_PROD={}", "tulips"),
        ("DB_PASSWORD_REPORTS={}", WEAK),
        ("RAILS_MASTER_KEY={}", "0a1b2c3d" * 4),
        ("MAPS_KEY={}", RANDOM),
        *(("DB_PASSWORD={}", signs + RANDOM) for signs in ("=", "${", 'a",', "a</", "a&b=")),
        ("DB_PASSWORD={}", "Tulip[42]"),
        ("Use the maps key {} there", RANDOM),
        *(("run it with --password {} set", weak) for weak in ("jk(I/xZ;5Y.W", "b5<<PXu}7O")),
        ("ENV DB_PASSWORD_STAGING {}", "q7[x,2z"),
        ("BASIC_AUTH=desk:{}", WEAK),
        ("kubectl create secret generic db --from-literal=url={}", WEAK),
        ("PGPASSWORD={} psql", "supersecret"),
        ("db_pass: {}", WEAK),
        ("dbPassword: {}", WEAK),
        ("API key: {}", RANDOM),
        ("spring.datasource.password={}", "tulips"),
        ("ENV DB_PASSWORD {}", "tulips"),
        ('ARG NPM_TOKEN="{}"', WEAK),
        ("${{DB_PASSWORD:-{}}}", WEAK),
        ("- name: DB_PASSWORD\n  value: {}\n- name: PORT\n  value: 5432", "tulips"),
        ('- value: "{}"\n  name: DB_PASSWORD\n- value: eu-west\n  name: ZONE', WEAK),
        ('{{"name": "API_TOKEN", "value": "{}"}}', WEAK),
        ('{{\n  "value": "{}",\n  "name": "API_TOKEN"\n}}', WEAK),
        ('<add key="SmtpPassword" value="{}"/>', WEAK),
        ('variable "db_password" {{\n  type = string\n  default = "{}"\n}}', WEAK),
        ("password: |\n  {}\nport: 1", WEAK),
        ("password:\n  {}\nport: 1", RANDOM),
        ('{{\\"password\\": \\"{}\\"}}', WEAK),
        ("kind: Secret\ndata:\n  url: {}\ntype: Opaque", "dHVsaXBz"),
        ("stringData:\n  conf: |\n    {}\nkind: Secret", "a\n\n    b: c"),
        ('{{"kind": "Secret", "data": {{"url": "{}"}}}}', "dHVsaXBz"),
        ("CREATE ROLE desk LOGIN PASSWORD '{}';", "it''s tulips"),
        ("alter user desk with encrypted password '{}';", "tulips"),
        ("CREATE USER 'desk'@'%' IDENTIFIED BY '{}';", "tulips"),
        ("CREATE LOGIN desk WITH PASSWORD = N'{}';", WEAK),
        ("mysqldump -h db -u root -p{} loans", "tulips"),
        ("docker login -u ci \\\n  -p '{}' registry.test", WEAK),
        ("echo {} | docker login --password-stdin", WEAK),
        ("sshpass -p {} ssh db", "tulips"),
        ("redis-cli -h cache -a {} ping", WEAK),
        ("htpasswd -bc users desk {}", WEAK),
        ("openssl pkcs12 -passin pass:{} -in a.p12", WEAK),
        ("keytool -storepass {}", WEAK),
        ("aws configure set aws_secret_access_key {}", RANDOM),
        ('["psql", "--password", "{}"]', "tulips"),
        ("requirepass {}", WEAK),
        ("machine git.test login desk password {}", "tulips"),
        ("Server=db;User Id=sa;Password={};Encrypt=true", "two words"),
        ("Driver=x;UID=sa;PWD={};", "{a;b=c}"),
        ("jdbc:postgresql://db/loans?user=desk&password={}&ssl=true", WEAK),
        ("jdbc:oracle:thin:desk/{}@db:1521", WEAK),
        ("host=db password='{}' dbname=loans", "two words"),
        ("desk:{}@tcp(db:3306)/loans", WEAK),
        ("amqp://desk:{}@queue.test", "ab/cd+" + WEAK),
        ("define('DB_PASSWORD', '{}');", "tulips"),
        ('password: str = "{}"', "tulips"),
        ("os.environ['API_TOKEN'] = '{}'", WEAK),
        ("Set `DB_PASSWORD={}`, then start.", WEAK),
        ("(with password={})", WEAK),
        ('password = "{}"', 'a\\"b' + WEAK),
        ("The password for the admin user is {}", WEAK),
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
        "PASSWORD_MIN_LENGTH=12 TOKEN_URL=https://id.test/v2 PASSWORD_FILE=secrets/db2",
        "secretName: tls-2024\ncache_key: 3f2a9c1d4e5b6a7f8091a2b3",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password",
        "- name: ZONE\n  value: eu-west-1a\n- name: DB_PASSWORD\n  valueFrom: {}",
        "kind: ConfigMap\ndata:\n  zone: west\n---\nkind: Secret\ndata:\n  a: {{ .Values.a }}",
        "mysql -u root -p loans && docker run -p 8080:80 desk && mkdir -p build2",
        '"jsonwebtoken": "^9.0.0"',
        "Revert token 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b",
        '{"password":null,"id":12345,"zone":"west"}',
        "Merge branch dependabot/npm_and_yarn/multi-12ab34cd56",
        "Users are identified by email.",
        "login(password=new_password, token=get_token(user))",
        "hf_hub_download_with_retries and sk-learn-compatible-estimators",
        '"Authorization": "Bearer ${TOKEN}"',
        'password: "Enter your password"',
        "commit 3f2a9c1d4e5b6a7f8091a2b3c4d5e6f708192a3b of task-runner",
    ],
)
def test_prose_and_code_about_secrets_are_left_alone(prose):
    assert mask(prose) == prose


def test_a_value_is_masked_by_its_key_at_any_depth():
    given = {"db": [{"password": "plain", "port": 5432}], "pwd": 271828, "token": "${TOKEN}"}
    masked = {"db": [{"password": MASK, "port": 5432}], "pwd": MASK, "token": "${TOKEN}"}
    assert mask_value(given) == masked


def test_a_value_is_masked_by_the_name_beside_it():
    def given(secret):
        return {
            "env": [{"name": "DB_PASSWORD", "value": secret}, {"name": "ZONE", "value": "west"}],
            "args": ["--token", secret, "--password", "--verbose", "loans"],
            "object": {"kind": "Secret", "data": {"url": secret}},
            "issue": {"key": "DESK-12", "token_type": "personal"},
        }

    assert mask_value(given("tulips")) == given(MASK)


@pytest.mark.slow
@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(
    st.text("abcXYZ019!#$%&()*+,-./:;<=>?@[]^_{|}~", min_size=1, max_size=6),
    st.sampled_from(["DB_PASSWORD={}", "SECRET_KEY = '{}'", 'password: "{}"', "db_pass: {}"]),
)
def test_no_part_of_a_generated_password_is_left(middle, form):
    assert RANDOM[:8] not in mask(form.format(f"k9{middle}{RANDOM[:12]}"))


PIECES = ["password", "token", "=", ": ", " is ", '"', "'", "://", "@", ":", " ", "\n", "Bearer "]
PIECES += ["name: ", "value: ", "mysql -p", "kind: Secret\ndata:\n a: ", ";", ")", "_KEY", MASK]


@pytest.mark.slow
@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, WEAK, RANDOM, "desk"]), max_size=10).map("".join))
def test_masking_twice_is_masking_once(text):
    assert mask(mask(text)) == mask(text)


@pytest.mark.slow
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
        "name: token ",
        "mysql -p$",
        "token:\n a:",
        "kind: Secret data: {",
        "kind: Secret\n data:\n",
        "sk-",
        "a_1",
        PEM.format("BEGIN"),
    ],
    ids=lambda unit: unit[:11],
)
def test_hostile_text_takes_linear_time(unit):
    began = time.process_time()
    mask(unit * (100_000 // len(unit)))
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

import json
import time
from types import SimpleNamespace

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from fourfold_services.server import oidc
from tests.services.server.service import bearer, in_thread, token
from tests.support.command import run

pytestmark = pytest.mark.slow

PUBLIC = "https://memory.invalid"


def new_key():
    return ec.generate_private_key(ec.SECP256R1())


@pytest.fixture
def team():
    """A provider on loopback, and a service that trusts it."""
    keys, fetches = {"one": new_key()}, []

    def described(request):
        return JSONResponse({"jwks_uri": str(request.url_for("published"))})

    def published(request):
        fetches.append(request)
        as_jwk = jwt.algorithms.ECAlgorithm.to_jwk
        return JSONResponse(
            {"keys": [as_jwk(k.public_key(), True) | {"kid": id} for id, k in keys.items()]}
        )

    routes = [Route("/.well-known/openid-configuration", described), Route("/keys", published)]
    with (
        in_thread(Starlette(routes=routes)) as issuer,
        in_thread(oidc_issuer=issuer, public_url=PUBLIC, oidc_write_scope="write") as url,
    ):

        def signed(kid="one", key=None, algorithm="ES256", **changes):
            claims = {
                "iss": issuer,
                "aud": f"{PUBLIC}/mcp/all",
                "sub": "7",
                "exp": time.time() + 60,
            }
            claims = {k: v for k, v in (claims | {"scope": "write"} | changes).items() if v}
            key = None if algorithm == "none" else key or keys[kid]
            return jwt.encode(claims, key, algorithm, kid and {"kid": kid})

        def add(token, content="Carts expire"):
            body = {
                "arguments": {
                    "draft": {"domain": "code", "content": content, "private": True, "author": "x"}
                }
            }
            return httpx2.post(f"{url}/rpc/v1/add", json=body, headers=bearer(token)).status_code

        yield SimpleNamespace(**locals())


def test_a_client_is_led_from_the_refusal_to_the_provider(team):
    refused = httpx2.post(f"{team.url}/mcp/all", json={})
    assert refused.status_code == 401
    where = refused.headers["WWW-Authenticate"].partition('resource_metadata="')[2].rstrip('"')
    assert where == f"{PUBLIC}/.well-known/oauth-protected-resource/mcp/all"
    metadata = httpx2.get(
        where.replace(PUBLIC, team.url), headers={"Host": "memory.invalid"}
    ).json()
    assert (metadata["resource"], metadata["authorization_servers"]) == (
        f"{PUBLIC}/mcp/all",
        [team.issuer],
    )


def test_only_a_token_of_the_provider_for_this_service_is_taken(team):
    assert team.add(team.signed()) == 200
    assert team.add(token("ci")) == 200
    assert team.add(team.signed(scope="read")) == 403
    for forged in (
        team.signed(key=new_key()),
        team.signed(kid="two", key=new_key()),
        team.signed(algorithm="none"),
        team.signed(key="a shared secret of a proper length", algorithm="HS256"),
        team.signed(exp=time.time() - 600),
        team.signed(exp=None),
        team.signed(aud="https://other.invalid"),
        team.signed(aud=None),
        team.signed(iss="https://other.invalid"),
        "a.b.c",
    ):
        assert team.add(forged) == 401
    assert len(team.fetches) == 1


@pytest.fixture
def no_cooldown(monkeypatch):
    monkeypatch.setattr(oidc, "_REFETCH_SECONDS", 0)


def test_a_rotated_key_is_fetched(no_cooldown, team):
    assert team.add(team.signed()) == 200
    team.keys["two"] = new_key()
    assert team.add(team.signed(kid="two")) == 200


def test_an_address_names_the_author_only_if_the_provider_has_checked_it(team):
    team.add(team.signed(email="ines@example.invalid", email_verified=True))
    team.add(team.signed(email="ines@example.invalid"))
    rows = map(json.loads, run("export", "--all-private").splitlines())
    assert {row["author"] for row in rows if row["record"] == "note"} == {
        "ines@example.invalid",
        "oidc:7",
    }


def test_a_token_may_name_no_key_if_the_provider_has_one(team):
    assert team.add(team.signed(kid=None, key=team.keys["one"])) == 200
    assert team.add(team.signed(kid=None, key=new_key())) == 401


def test_a_provider_that_fails_is_not_asked_again_for_each_token(team):
    signed = team.signed()
    team.keys.clear()
    assert [team.add(signed) for _ in range(3)] == [503] * 3
    assert len(team.fetches) == 1

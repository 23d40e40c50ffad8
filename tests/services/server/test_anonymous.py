"""A server that asks for no token shows its callers shared notes only."""

import httpx2
import pytest

from fourfold_services.mcp.server import SERVER_NAMES
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server.app import build_app
from fourfold_services.server.authentication import Authenticator
from fourfold_services.server.owner_keys import OwnerKeys
from tests.services.mcp.agent import connect
from tests.services.server.service import bearer, in_thread
from tests.support.command import add, attempt, exported, refusal, run

pytestmark = pytest.mark.slow


@pytest.fixture
def private():
    add("code", "Walrus orders are shared.")
    run("capture", "Walrus is my personal secret.", "--scope", "personal")
    run("hold", "Walrus is my secret task.")
    return add("code", "Walrus is my secret plan.", "--private")


def test_a_caller_without_a_token_reads_nothing_private(private, tmp_path, monkeypatch):
    with in_thread() as url:
        run("status", "--store", url)  # The server has now opened its owner's files.
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "another user"))
        asked = ("search walrus", "why walrus", "list", "context", "context walrus", "export")
        said = {command: run(*command.split(), "--store", url) for command in asked}
        shown = attempt("show", private, "--store", url)
    assert "are shared" in said["search walrus"]
    assert "secret" not in "".join(said.values()) + shown.output


def test_what_it_means_to_keep_private_is_refused_and_not_shared():
    with in_thread() as url:
        for command in (("add", "code"), ("capture",)):
            assert "needs a token" in refusal(*command, "A plan.", "--private", "--store", url)
    assert exported("note") == []


def test_the_pages_key_shows_its_owner_their_own(private):
    provider, keys = MemoryProvider(ProjectContext.find()), OwnerKeys()
    with in_thread(
        build_app(provider, SERVER_NAMES, authenticator=Authenticator(provider, keys))
    ) as url:

        def sees(token):
            body = {"arguments": {"query": "walrus"}}
            reply = httpx2.post(
                f"{url}/rpc/v1/search", json=body, headers=bearer(token), trust_env=False
            )
            return "secret plan" in reply.text and "personal secret" in reply.text

        assert sees(f"{keys.printed}_tab")
        assert sees(f"{keys.printed}_another")
        assert sees(f"{keys.launched}_tab")
        assert sees(f"{keys.launched}_tab")
        assert not sees(f"{keys.launched}_another")
        assert not sees("guess_tab")


@pytest.mark.anyio
async def test_a_caller_without_a_token_reads_no_file_of_the_checkout(repository):
    sha = repository.commit("Price the walrus", {"prices.py": "WALRUS = 40_000\n"})
    run("ingest")
    with in_thread() as url:
        async with connect(f"{url}/mcp/all") as agent:
            reply = await agent.call("cross_domain_get", ids=[sha], files=True)
    assert "Price the walrus" in str(reply)
    assert "40_000" not in str(reply)

"""docker-compose.yml, as Compose reads it, and its services as plain processes."""

import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
from contextlib import ExitStack

import pytest

from fourfold.model.vocabulary import DOMAIN_NAMES
from tests.services.mcp.agent import connect
from tests.support.command import CHECKOUT, PROGRAM
from tests.support.neo4j_process import free_port
from tests.support.neo4j_server import missing
from tests.system.team.story import STORY, WHY


@pytest.fixture(scope="session")
def compose():
    """Renders the file with these variables. That needs no engine."""
    for program, *words in (["docker-compose"], ["docker", "compose"]):
        command = [shutil.which(program), *words]
        if command[0] and not subprocess.run([*command, "version"], capture_output=True).returncode:
            break
    else:
        missing("No Docker Compose: install it, as from conda-forge's `docker-compose`.")
    command += ["--env-file", os.devnull, "config", "--format", "json"]
    return lambda **variables: subprocess.run(
        command, cwd=CHECKOUT, env=os.environ | variables, capture_output=True, text=True
    )


def services(compose, password):
    rendered = compose(FOURFOLD_NEO4J_PASSWORD=password)
    assert rendered.returncode == 0, rendered.stderr
    return json.loads(rendered.stdout)["services"]


def test_there_is_no_default_password(compose):
    refused = compose()
    assert refused.returncode != 0
    assert "choose a password" in refused.stderr


def test_ports_are_on_loopback_and_the_graph_is_in_a_volume(compose):
    found = services(compose, "chosen")
    assert set(found) == {"neo4j", "service", *DOMAIN_NAMES}
    ports = [port for service in found.values() for port in service["ports"]]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    assert len({port["published"] for port in ports}) == len(ports)
    assert all(service["healthcheck"]["test"] for service in found.values())
    assert [(v["type"], v["target"]) for v in found["neo4j"]["volumes"]] == [("volume", "/data")]


def test_the_image_is_given_all_that_the_package_is_built_from():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    wheel = project["tool"]["hatch"]["build"]["targets"]["wheel"]
    needed = [*wheel["packages"], *wheel.get("force-include", ()), project["project"]["readme"]]
    admitted = (CHECKOUT / ".dockerignore").read_text().splitlines()
    assert [path for path in needed if f"!{path.partition('/')[0]}" not in admitted] == []


def start_as_process(stack, service, neo4j_address):
    """Only the addresses differ from the container's. Returns its port and its health check."""
    inner, port = str(service["ports"][0]["target"]), str(free_port())

    def here(word):
        word = word.replace("0.0.0.0", "127.0.0.1").replace(inner, port)
        return sys.executable if word == "python" else word

    variables = dict(service["environment"])
    variables["FOURFOLD_STORE"] = variables["FOURFOLD_STORE"].replace("neo4j:7687", neo4j_address)
    command = [PROGRAM, *map(here, service["command"])]
    process = stack.enter_context(subprocess.Popen(command, env=os.environ | variables))
    stack.callback(process.kill)
    return port, [*map(here, service["healthcheck"]["test"][1:])]


def passes(check):
    return subprocess.run(check, capture_output=True).returncode == 0


def await_health(check):
    deadline = time.monotonic() + 90
    while not passes(check):
        assert time.monotonic() < deadline
        time.sleep(0.5)


@pytest.mark.anyio
async def test_the_services_share_one_graph(compose, own_neo4j, project, real_model):
    found = services(compose, own_neo4j.password)
    settings = found["neo4j"]["environment"]
    assert settings.pop("NEO4J_AUTH") == f"neo4j/{own_neo4j.password}"
    # As the image spells them. Neo4j refuses to start on a setting that it does not know.
    own_neo4j.configure(
        {
            name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
            for name, value in settings.items()
        }
    )
    with ExitStack() as stack:
        ports, checks = {}, {}
        for name in ("service", *DOMAIN_NAMES):
            ports[name], checks[name] = start_as_process(stack, found[name], own_neo4j.address)
        for check in checks.values():
            await_health(check)

        ids = []
        for domain, fields in STORY:
            async with connect(f"http://127.0.0.1:{ports[domain]}/mcp/{domain}") as agent:
                ids.append(await agent.add(domain, **fields))
        async with connect(f"http://127.0.0.1:{ports['service']}/mcp/all") as agent:
            assert set(ids[:3]) <= set(await agent.find("cross_domain_traverse", question=WHY))
    assert not passes(checks["code"])

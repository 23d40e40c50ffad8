"""The Cypher in docs/neo4j.md."""

import re

import neo4j

from fourfold import Memory
from fourfold.stores.neo4j.address import parse
from tests.support.command import CHECKOUT
from tests.system.team.story import tell


def test_every_query_finds_its_part_of_the_story(neo4j_url, project):
    with Memory(neo4j_url, project) as memory:
        tell(memory)
    page = (CHECKOUT / "docs" / "neo4j.md").read_text("utf-8")
    address = parse(neo4j_url)
    with neo4j.GraphDatabase.driver(str(address), auth=(address.user, address.password)) as driver:
        code, findings = (
            str([row.values() for row in driver.execute_query(query, project=project).records])
            for query in re.findall(r"```cypher\n(.*?)```", page, re.DOTALL)
        )
    assert re.search("Event-driven auth.*auth controller.*load", code)
    assert re.search("10x.*conflict.*Redis outage", findings)

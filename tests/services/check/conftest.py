import pytest

from tests.support.command import add, folder, repository, run

__all__ = ["folder", "repository"]

OLD = "# 1. Keep baskets in files\n\n## Status\n\n{}\n\n## Decision\n\nWrite each basket to disk.\n"
NEW = "# 2. Keep baskets in a table\n\n## Status\n\nAccepted\n\n## Decision\n\nOne row a basket.\n"
BASKET = "".join(f"def step_{n}(basket):\n    return basket.total + {n}\n" for n in range(12))


@pytest.fixture
def shop(repository):
    """On a branch, off a history in which `baskets/store.py` follows a superseded decision."""
    repository.git("remote", "add", "origin", "https://example.invalid/acme/shop.git")
    repository.commit("Start", {"docs/adr/0001-files.md": OLD.format("Accepted")})
    repository.commit("Save baskets, as ADR-1 says", {"baskets/store.py": BASKET})
    repository.commit("Greet visitors", {"pages/home.py": "def greet():\n    return 'hello'\n"})
    superseded = OLD.format("Superseded by [ADR-2](0002-table.md)")
    repository.commit(
        "Decide again", {"docs/adr/0001-files.md": superseded, "docs/adr/0002-table.md": NEW}
    )
    run("ingest")
    add("requirements", "A basket must outlive a restart.", "--ref", "SHOP-1")
    run("review", "accept", "SHOP-1", "ADR-2")
    repository.git("checkout", "-qb", "work")
    return repository

"""Builds a `Memory`, or a client of the team service, from the settings."""

from functools import partial
from typing import TYPE_CHECKING, Any

from fourfold import LLM
from fourfold.model import times
from fourfold_services.config import settings, user_files
from fourfold_services.runtime.store_location import StoreLocation

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI


def open_memory(location: StoreLocation, viewer: str | None, create: bool) -> "MemoryAPI":
    """Open the store, or connect to the team service, with the user's personal notes beside it."""
    from fourfold import Memory, Neo4jAccess
    from fourfold.memory.personal import PersonalNotes

    chosen, password = location.settings, location.settings.neo4j_password
    repo = location.checkout.repo if location.checkout else None
    personal = PersonalNotes(user_files.personal_store(), any_author=not chosen.author)
    options: dict[str, Any] = {
        "viewer": viewer,
        "repo": repo,
        "personal": personal,
        "forgetting": chosen.forgetting,
        "clock": lambda: chosen.now or times.now(),
    }
    if location.service:
        from fourfold_services.remote.client import connect
        from fourfold_services.remote.personal import with_personal_notes

        # A client of the service loads no model. Keyword search is enough for a few personal
        # notes.
        own = partial(Memory, personal.file, model=None, **options)
        return with_personal_notes(connect(location.service, chosen, repo), personal.file, own)
    return Memory(
        location.address if settings.is_url(location.address) else location.prepare_file(create),
        chosen.project,
        model=embedding_model(chosen),
        neo4j=Neo4jAccess(
            user=chosen.neo4j_user,
            password=password.get_secret_value() if password else None,
            database=chosen.neo4j_database,
            ca_file=chosen.neo4j_ca_file,
        ),
        llm=configured_llm(location),
        **options,
    )


def embedding_model(chosen: settings.Settings) -> str | None:
    return None if chosen.model.lower() == settings.NO_MODEL else chosen.model


def configured_llm(location: StoreLocation) -> LLM | None:
    """Return the LLM for this store, if any. A team service uses its own."""
    return None if location.service else chosen_llm(location.settings)


def chosen_llm(chosen: settings.Settings) -> LLM | None:
    if not chosen.llm or chosen.llm.lower() == settings.NO_MODEL:
        return None
    key = chosen.llm_api_key
    given: dict[str, Any] = {
        "base_url": chosen.llm_base_url,
        "api_key": key.get_secret_value() if key else None,
        "timeout": chosen.llm_timeout,
        "budget": chosen.llm_budget,
        "token_budget": chosen.llm_token_budget,
        "batch": chosen.llm_batch,
        "prompts": settings.expand_user(chosen.llm_prompts) if chosen.llm_prompts else None,
    }
    return LLM(chosen.llm, **{name: one for name, one in given.items() if one is not None})

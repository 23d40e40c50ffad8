"""Reads Compose files, as one note for each service."""

import re

from fourfold_services.sources import json_fields, yaml_loading
from fourfold_services.sources.config.config_drafts import config_draft
from fourfold_services.sources.files import Reader, Reading, SourceFile


def read(file: SourceFile) -> Reading:
    is_named = "compose" in file.path.name.lower()
    if not re.search(r"^[\"']?services[\"']? *:", file.text, re.M) or not (
        is_named or (re.search(r"^ +(?:image|build):", file.text, re.M) and "{{" not in file.text)
    ):
        return Reading()
    services = {
        name: settings
        for document in yaml_loading.load_documents(file.text)
        for name, settings in json_fields.mapping(document, "services").items()
        if is_named or json_fields.text(settings, "image") or json_fields.get(settings, "build")
    }
    return Reading(
        [
            config_draft(
                file,
                _title(name, json_fields.text(settings, "image")),
                json_fields.mapping(settings),
                part=name,
                service=name,
                source_text=_service_text(file.text, name),
            )
            for name, settings in services.items()
        ]
    )


def _title(name: str, image: str) -> str:
    return f"Compose service {name}" + (f" ({image})" if image else "")


def _service_text(text: str, name: str) -> str:
    """Return the service's lines, and the comments right above them."""
    keys = re.finditer(rf"^( +){re.escape(name)}:.*\n?(?:\1 .*\n?|\n)*", text, re.M)
    if not (own := min(keys, key=lambda key: len(key[1]), default=None)):
        return ""
    above = text[: own.start()].split("\n")[:-1]
    comments = []
    while above and above[-1].lstrip().startswith("#"):
        comments.append(above.pop())
    return "\n".join([*comments, own[0]])


READER = Reader("configuration", yaml_loading.accepts, read)

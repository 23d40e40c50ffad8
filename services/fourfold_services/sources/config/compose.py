"""Reads Compose files, as one note for each service."""

import re

from fourfold_services.sources import json_fields, yaml_loading
from fourfold_services.sources.code.outline import settings_outline
from fourfold_services.sources.config.config_drafts import config_draft, spans_from
from fourfold_services.sources.config.formats import YAML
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
    outline = settings_outline(file.path, file.text, YAML)
    starts = {
        s.name.removeprefix("services."): s.first
        for s in outline.symbols[::-1]
        if s.name.startswith("services.")
    }
    spans = spans_from(outline, [starts.get(name, 0) for name in services])
    return Reading(
        [
            config_draft(
                file,
                _title(name, json_fields.text(settings, "image")),
                json_fields.mapping(settings),
                part=name,
                service=name,
                outline=outline,
                span=span,
            )
            for (name, settings), span in zip(services.items(), spans, strict=True)
        ]
    )


def _title(name: str, image: str) -> str:
    return f"Compose service {name}" + (f" ({image})" if image else "")


READER = Reader("configuration", yaml_loading.accepts, read)

"""Compose files: one note a service."""

import re

from fourfold_services.sources import loose, yamls
from fourfold_services.sources.config.describing import config
from fourfold_services.sources.files import Reader, Reading, SourceFile


def read(file: SourceFile) -> Reading:
    is_named = "compose" in file.path.name.lower()
    if not re.search(r"^[\"']?services[\"']? *:", file.text, re.M) or not (
        is_named or (re.search(r"^ +(?:image|build):", file.text, re.M) and "{{" not in file.text)
    ):
        return Reading()
    services = {
        name: settings
        for document in yamls.documents(file.text)
        for name, settings in loose.table(document, "services").items()
        if is_named or loose.text(settings, "image") or loose.at(settings, "build")
    }
    return Reading(
        [
            config(
                file,
                _title(name, loose.text(settings, "image")),
                loose.table(settings),
                part=name,
                service=name,
                written=_stretch(file.text, name),
            )
            for name, settings in services.items()
        ]
    )


def _title(name: str, image: str) -> str:
    return f"Compose service {name}" + (f" ({image})" if image else "")


def _stretch(text: str, name: str) -> str:
    """The service's lines, and the comments right above them."""
    keys = re.finditer(rf"^( +){re.escape(name)}:.*\n?(?:\1 .*\n?|\n)*", text, re.M)
    if not (own := min(keys, key=lambda key: len(key[1]), default=None)):
        return ""
    above = text[: own.start()].split("\n")[:-1]
    comments = []
    while above and above[-1].lstrip().startswith("#"):
        comments.append(above.pop())
    return "\n".join([*comments, own[0]])


READER = Reader("configuration", yamls.accepts, read)

"""Finds a tracker's token, in the environment or in the provider's own program."""

import os
import re
import shutil
import subprocess
from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from fourfold import InputError

#: Long enough to unlock a keyring.
_PROGRAM_SECONDS = 30
_TOKEN = re.compile(r"[!-~]+")


@dataclass(frozen=True)
class Credential:
    origin: str
    """Where the token came from. Without a token, how to give one."""
    token: str = field(default="", repr=False)
    user: str = ""

    def __post_init__(self) -> None:
        if self.token and not _TOKEN.fullmatch(self.token):
            raise InputError(f"the token from {self.origin} has a space or an unusual character")

    @property
    def headers(self) -> dict[str, str]:
        if not self.token:
            return {}
        pair = b64encode(f"{self.user}:{self.token}".encode()).decode()
        return {"Authorization": f"Basic {pair}" if self.user else f"Bearer {self.token}"}

    def hidden_in(self, text: str) -> str:
        """Return the text without the token, which a server's message may repeat."""
        secrets = [self.token, *(value.split()[-1] for value in self.headers.values())]
        for secret in filter(None, secrets):
            text = text.replace(secret, "…")
        return text


def variable(*names: str) -> tuple[str, str]:
    """Return the name and the value of the first of these variables that is set, or two blanks."""
    values = ((name, os.environ.get(name, "").strip()) for name in names)
    return next((pair for pair in values if pair[1]), ("", ""))


def url_in(*names: str) -> str:
    """Return the address in the first of these variables that is set. A bare host means HTTPS."""
    name, value = variable(*names)
    url = value if "://" in value or not value else f"https://{value}"
    try:
        parts = urlsplit(url)
        plain = parts.hostname and parts.port != 0 and not (parts.query or "@" in parts.netloc)
    except ValueError:
        plain = False
    if url and not (plain and _TOKEN.fullmatch(url) and parts.scheme in ("http", "https")):
        raise InputError(f"{name}: give an address such as https://example.com, with no password")
    return url.rstrip("/")


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def from_variables(*names: str) -> Credential | None:
    name, token = variable(*names)
    return Credential(name, token) if token else None


def from_program(*command: str, without: tuple[str, ...]) -> Credential | None:
    """Ask a provider's program for a token that it has stored.

    It does not get the variables `without`, which it would give as the token of any host.
    """
    if not (program := shutil.which(command[0])) or not Path(program).is_absolute():
        return None
    environment = {name: value for name, value in os.environ.items() if name not in without}
    try:
        done = subprocess.run(
            [program, *command[1:]],
            input=b"",
            capture_output=True,
            env=environment,
            timeout=_PROGRAM_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    token = done.stdout.decode(errors="replace").strip()
    found = done.returncode == 0 and _TOKEN.fullmatch(token)
    return Credential(f"`{' '.join(command)}`", token) if found else None

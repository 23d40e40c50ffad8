"""Parses the XML of test and coverage reports. A DTD is accepted, but never loaded."""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from fourfold.errors import InputError
from fourfold_services.sources import json_fields
from fourfold_services.sources.files import SourceFile

OTHER_XML = "XML that is not a JUnit or Cobertura report"

_OPENING = re.compile(r"<!--.*?(?:-->|\Z)|<(?:\w+:)?(\w[\w.-]*)", re.S)
#: Test output is full of these, and XML allows none.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:27|x1[bB]);(?:\[[\d;]*m)?")


def accepts(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".xml"


def root_of(file: SourceFile, *names: str) -> Element | None:
    """Parse the file if its root element has one of these names. Otherwise return None without
    parsing.
    """
    if next((tag[1] for tag in _OPENING.finditer(file.text) if tag[1]), None) not in names:
        return None
    try:
        root = ElementTree.fromstring(_CONTROL.sub("", file.text).lstrip())
    except ParseError as error:
        raise InputError(f"not valid XML: {error}") from None
    except DefusedXmlException:
        raise InputError("its XML declares entities, which are not read") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def earliest_time(stamps: Iterable[str]) -> tuple[datetime | None, list[str]]:
    """Return the earliest of a report's timestamps, and a doubt if one is invalid. Zeros are
    ignored.
    """
    times = {
        stamp: json_fields.time(float(stamp) if re.fullmatch(r"\d{9,}(?:\.\d+)?", stamp) else stamp)
        for stamp in map(str.strip, stamps)
        if stamp.strip("0")
    }
    unread = [f"could not read the time {s!r:.40}" for s, time in times.items() if time is None]
    return min(filter(None, times.values()), default=None), unread[:1]

"""How a document marks one requirement: by its heading, or by a label at the start of a line."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fourfold_services.sources.documents.fields import fields_in
from fourfold_services.sources.documents.outline import plain
from fourfold_services.sources.requirements import states
from fourfold_services.sources.requirements.items import LABEL, Item

_PRIORITY = re.compile(r"\((?:priority:? *([^()]{1,20})|(P\d))\)", re.I)
_HEADING = re.compile(
    r"(?:requirement|user story)(?: #?(?P<number>\d+(?:\.\d+)*)\b|(?=:))"
    r"[\s:.\u2013\u2014-]*(?P<title>.*)",
    re.I,
)
#: In a document that calls itself a list of requirements, a team's own prefix will do.
_ANY_LABEL = r"(?!ADR|RFC|ISO)[A-Z][A-Z0-9]{0,11}(?:-[A-Z]{2,12})?-\d+(?:\.\d+)*"
_SCENARIO = re.compile(r"^#+ +Scenario: *(.*)\n((?:(?!#+ ).*\n?)*)", re.M)


def _opening(label: str) -> re.Pattern[str]:
    return re.compile(
        rf"^[ \t]*(?:[-*+] +)?(?P<struck>~~)?[*_`\[]{{0,3}}(?P<ref>{label})"
        r"(?=[*_`\]:)]|\.\s|\s+[-\u2013\u2014(]|\s+[A-Z]|$)[*_`\]:.)]*[ \t]*(?:[-\u2013\u2014] +)?",
        re.M,
    )


LABELLED = _opening(LABEL.pattern)
_ANY_LABELLED = _opening(f"{LABEL.pattern}|{_ANY_LABEL}")


def under_heading(heading: str, text: str, any_label: bool) -> Item | None:
    priority = _PRIORITY.search(heading)
    words = re.sub(r"^\d+(?:\.\d+)*\.? +", "", plain(_PRIORITY.sub("", heading)))
    struck, words = words.startswith("~~"), words.replace("~~", "")
    if label := (_ANY_LABELLED if any_label else LABELLED).match(words):
        item = Item(words[label.end() :] or _first_sentence(text) or words, text, label["ref"])
    elif named := _HEADING.fullmatch(words):
        # Numbers shift when a requirement is put in or taken out, so a title comes first.
        story = re.sub(r"(?i)^(?:user story|objective): *", "", _first_sentence(text))
        item = Item(named["title"] or story or words, text, name=named["title"] or story or words)
    else:
        return None
    stated = {field.label: plain(field.value) for field in fields_in(text)}
    return replace(
        item,
        criteria=[_scenario(*found) for found in _SCENARIO.findall(text)],
        priority=priority[1] or priority[2] if priority else stated.get("priority", ""),
        dropped=struck or states.says_given_up(stated.get("status", "")),
        state=stated.get("status", ""),
    )


def in_line(text: str, any_label: bool) -> Iterator[Item]:
    """A list item or a paragraph that opens with a label. More may follow, each on its line."""
    labels = list((_ANY_LABELLED if any_label else LABELLED).finditer(text))
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        words = text[label.end() : following.start() if following else None]
        # The bold of `**FR-1: Title** text` was opened before the label.
        words = words.replace("**", ":", 1) if words.count("**") % 2 else words
        if any(map(str.isalpha, words)):
            item = sentence(label["ref"], words)
            yield replace(item, dropped=item.dropped or bool(label["struck"]))


def sentence(ref: str, text: str) -> Item:
    priority = _PRIORITY.search(text)
    struck = text.startswith("~~") and text.rstrip().endswith("~~")
    unwrapped = re.sub(r"(?<=\S)[ \t]*\n(?![ \t]*(?:[-*+]\s|\d+[.)]\s|\n))[ \t]*", " ", text)
    words = unwrapped.replace("~~", "").strip()
    return Item(
        title=plain(words.partition("\n")[0]),
        text=words,
        ref=ref,
        priority=priority[1] or priority[2] if priority else "",
        dropped=struck,
    )


def _first_sentence(text: str) -> str:
    return plain(text.partition("\n\n")[0])


def _scenario(name: str, steps: str) -> str:
    return f"{name}: " + plain(re.sub(r"(?m)^\s*[-*] +", "", steps))

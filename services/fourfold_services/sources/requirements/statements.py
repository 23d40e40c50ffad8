"""Recognises one requirement in a document, by its heading or by a label at the start of a line."""

import re
from collections.abc import Iterator
from dataclasses import replace

from fourfold_services.sources.documents.fields import fields_in
from fourfold_services.sources.documents.outline import plain_text
from fourfold_services.sources.requirements import states
from fourfold_services.sources.requirements.items import REQUIREMENT_ID, RequirementItem

_PRIORITY = re.compile(r"\((?:priority:? *([^()]{1,20})|(P\d))\)", re.I)
_HEADING = re.compile(
    r"(?:requirement|user story)(?: #?(?P<number>\d+(?:\.\d+)*)\b|(?=:))"
    r"[\s:.\u2013\u2014-]*(?P<title>.*)",
    re.I,
)
#: In a document that calls itself a list of requirements, a label may have any prefix.
_ANY_LABEL = r"(?!ADR|RFC|ISO)[A-Z][A-Z0-9]{0,11}(?:-[A-Z]{2,12})?-\d+(?:\.\d+)*"
_SCENARIO = re.compile(r"^#+ +Scenario: *(.*)\n((?:(?!#+ ).*\n?)*)", re.M)


def _label_pattern(label: str) -> re.Pattern[str]:
    return re.compile(
        rf"^[ \t]*(?:[-*+] +)?(?P<struck>~~)?[*_`\[]{{0,3}}(?P<ref>{label})"
        r"(?=[*_`\]:)]|\.\s|\s+[-\u2013\u2014(]|\s+[A-Z]|$)[*_`\]:.)]*[ \t]*(?:[-\u2013\u2014] +)?",
        re.M,
    )


LABELLED = _label_pattern(REQUIREMENT_ID.pattern)
_ANY_LABELLED = _label_pattern(f"{REQUIREMENT_ID.pattern}|{_ANY_LABEL}")


def from_heading(heading: str, text: str, any_label: bool) -> RequirementItem | None:
    """Return the requirement that a heading and its text state, if the heading names one."""
    priority = _PRIORITY.search(heading)
    words = re.sub(r"^\d+(?:\.\d+)*\.? +", "", plain_text(_PRIORITY.sub("", heading)))
    struck, words = words.startswith("~~"), words.replace("~~", "")
    if label := (_ANY_LABELLED if any_label else LABELLED).match(words):
        item = RequirementItem(
            words[label.end() :] or _first_sentence(text) or words, text, label["ref"]
        )
    elif named := _HEADING.fullmatch(words):
        # Numbers shift when a requirement is put in or taken out, so a title comes first.
        story = re.sub(r"(?i)^(?:user story|objective): *", "", _first_sentence(text))
        item = RequirementItem(
            named["title"] or story or words, text, name=named["title"] or story or words
        )
    else:
        return None
    stated = {field.label: plain_text(field.value) for field in fields_in(text)}
    return replace(
        item,
        criteria=[_scenario(*found) for found in _SCENARIO.findall(text)],
        priority=priority[1] or priority[2] if priority else stated.get("priority", ""),
        dropped=struck or states.mentions_given_up(stated.get("status", "")),
        state=stated.get("status", ""),
    )


def from_labelled_lines(text: str, any_label: bool) -> Iterator[RequirementItem]:
    """Yield a requirement for each line of a list item or paragraph that starts with a label."""
    labels = list((_ANY_LABELLED if any_label else LABELLED).finditer(text))
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        words = text[label.end() : following.start() if following else None]
        # The bold of `**FR-1: Title** text` was opened before the label.
        words = words.replace("**", ":", 1) if words.count("**") % 2 else words
        if any(map(str.isalpha, words)):
            item = from_sentence(label["ref"], words)
            yield replace(item, dropped=item.dropped or bool(label["struck"]))


def from_sentence(ref: str, text: str) -> RequirementItem:
    priority = _PRIORITY.search(text)
    struck = text.startswith("~~") and text.rstrip().endswith("~~")
    unwrapped = re.sub(r"(?<=\S)[ \t]*\n(?![ \t]*(?:[-*+]\s|\d+[.)]\s|\n))[ \t]*", " ", text)
    words = unwrapped.replace("~~", "").strip()
    return RequirementItem(
        title=plain_text(words.partition("\n")[0]),
        text=words,
        ref=ref,
        priority=priority[1] or priority[2] if priority else "",
        dropped=struck,
    )


def _first_sentence(text: str) -> str:
    return plain_text(text.partition("\n\n")[0])


def _scenario(name: str, steps: str) -> str:
    return f"{name}: " + plain_text(re.sub(r"(?m)^\s*[-*] +", "", steps))

"""Values that follow the name of a secret: `DB_PASSWORD=...`, `--token ...`, `<secret>...`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fourfold.text.secrets.names import STEMS, Strength, strength_of
from fourfold.text.secrets.patterns import pattern
from fourfold.text.secrets.values import (
    GLANCE,
    Span,
    Value,
    is_jumbled,
    is_key,
    is_opaque,
    is_random,
    value_at,
)

#: How the value is joined to its name: by `=`, by `:`, or by nothing that proves it a value.
Joint = Literal["assigned", "stated", "beside"]

_STEM = pattern("|".join(STEMS))
_NAME_END = pattern(r"[\w-]*+(?:\.\w[\w-]*+){0,3}")
_NAME_START = pattern(r"[\w.-]*+")
_WORD_BEFORE = pattern(r"[A-Za-z]{3,12} \Z")
_CLOSE = r"(?:\\?[\"'`]|\*\*|__)?\]?"
_GAP = r"[ \t]{0,40}+"
_SIGN = pattern(
    rf"{_CLOSE}(?:(?::? {_GAP}(?:&?[Ss]tr(?:ing)?|SecretStr|bytes|text)|\[\])?"
    rf"{_GAP}(?P<assigned>:=|\?=|:-(?=\S)|=(?![=>~])|(?<=[A-Z])=(?=\S{{9}}))"
    rf"|{_GAP}(?P<stated>[=-]>|[:\uff1a](?!:)(?:\*\*)?)"
    rf"(?:{_GAP}(?:[|>][+-]?|[&!]\S{{1,40}}(?= ))(?:\r?\n)?(?=\s))?"
    r"|(?P<attribute> value=)|(?P<tag>>|</key>\s{0,40}<string>)(?=[^<>\n]{1,4000}+</)"
    r"|(?P<call>\(|, ?| ?[=!]==? ?)(?=[\"'])"
    r"|(?P<verb> (?:for|of)(?: [^\s:]{1,60}+){1,3}?(?::| is)"
    r"| is now| is:?| was|(?: set)? to| \d:| \|)?"
    r"(?=[ \t]))"
    rf"{_GAP}"
)
_NEXT_LINE = pattern(r"\r?\n[ \t]{1,40}+(?=\S++[ \t\r]*+(?:\n|\Z))")
#: What comes before a name whose value follows after a space.
_SETS = pattern(r"(?:\b(?:ENV|ARG|[Ss]et[Ee]nv|setx|set -[gxU]{1,3})[ \t]{1,8}|#define )\Z")
_OPENS_LINE = pattern(r"\n[ \t>#*-]*+[\"']?\Z")
_OPENS_VARIABLE = pattern(r"\n[ \t+-]*+(?:export |ENV )?\Z")
_REST_OF_LINE = pattern(r"(?![\"'])\S{4,200}+(?<![,;.\"'`])(?=[ \t\r]*+(?:\n|\Z))")
#: Code, or a second setting.
_CALL = pattern(r"[A-Za-z_]+(?:\.[A-Za-z_]+)+(?:[(\[]|$)|[a-z_]+\(.*\)$|.*[;&,][A-Z_]{3,40}=")
_COMMIT = pattern(r"[\da-f]{40}")
#: Words with a number, but no ticket's key.
_PHRASE = pattern(r"[A-Z]?[a-z]+(?:[-_.][A-Za-z]+)*[-_.]?\d+(?:[-_.]\w+)*")
_ENDS_LINE = pattern(r"[ \t\r]*+(?:\n|\Z|(?<=\s)#)")
_OTHER_SETTING = pattern(r"-|[\w.-]+=[^=]")
_PROMPT = pattern(r" (?:your|a|the|or|new|invalid|forgot) (?:password|token)\b", re.I)
#: It must have both cases, as a commit's id or a checksum has not.
_NEARBY = pattern(
    r"(?:[^/\n]|\n(?!\S{0,40}+ )){1,40}?(?<=[\s\"'`=])"
    r"(?=[a-z\d_+-]{0,20}[A-Z])(?=[A-Z\d_+-]{0,20}[a-z])"
    r"((?=[\w-]{0,8}[A-Za-z\d+/]{20})[\w+/-]{24,}+=*+)(?![\w(]|\.\w)",
    re.A,
)
#: In a connection string, a value may hold spaces, and braces may enclose it.
_IN_CONNECTION = pattern(r"\{(?:[^}\n]|\}\}){1,200}+\}(?=;|[\"']|\s|\Z)|[^;\"'\n=]{1,100}+(?=;)")

#: A field that holds a name, and the field beside it that holds the value.
_NAME_FIELD = pattern(
    r"(?:(?:name|key)\\?[\"']?[ \t]{0,9}[:=>][ \t]{0,9}|variable |--name )\\?[\"']?\Z", re.I
)
_VALUE_FIELD = (
    r"\\?[\"'<]?(?:--)?(?:parameter)?(?:value|default)\\?[\"']?[ \t]{0,20}[:=> ][ \t]{0,9}"
)
_OTHER_FIELD = r"[\"']?(?!name|key)\w{1,20}[\"']?[ \t]{0,20}[:=][^\n{}]{0,100}?(?:\n|, )\s{0,40}+"
_VALUE_AFTER = pattern(
    rf"\\?[\"']?(?:</\w{{1,9}}>| \{{|,|[ \t]+#[^\n]{{0,99}})?\s{{0,80}}+(?:{_OTHER_FIELD}){{0,3}}?"
    rf"{_VALUE_FIELD}(?:[|>][+-]?\s{{1,60}})?",
    re.I,
)
_VALUE_BEFORE = pattern(rf"(?:- |\{{\s{{0,40}}|<\w{{1,20}} ){_VALUE_FIELD}", re.I)
_UP_TO_NAME = pattern(r"\\?[\"']?,?\s{0,80}+\\?[\"']?(?:parameter)?", re.I)


@dataclass(frozen=True, slots=True)
class _Label:
    name: str
    strength: Strength
    start: int
    end: int
    before: str
    """The text that leads up to it. The start of the text counts as a line's."""


def find(text: str, lowered: str) -> Iterator[Span]:
    done = 0
    while stem := _STEM.search(lowered, done):
        ending = _NAME_END.match(text, stem.end())
        done = ending.end() if ending else stem.end()
        if label := _label(text, stem.start(), done):
            field = _NAME_FIELD.search(label.before[-40:])
            span = _paired(text, label, field[0]) if field else _following(text, label)
            if span := span or _nearby(text, label):
                yield span
                done = max(done, span[1])


def _label(text: str, stem: int, end: int) -> _Label | None:
    opening = _NAME_START.match(text[max(0, stem - GLANCE) : stem][::-1])
    start = stem - (opening.end() if opening else 0)
    name = text[start:end]
    before = ("\n" if start <= 2 * GLANCE else "") + text[max(0, start - 2 * GLANCE) : start]
    strength = strength_of(name)
    # In "API key" and "second pass", the word before belongs to the name.
    if name.lower() in ("key", "pass") and (word := _WORD_BEFORE.search(before[-13:])):
        joined = strength_of(word[0] + name)
        strength = strength if joined == "password" else joined
    is_cipher = before.endswith(":!")  # As in `HIGH:!PSK:!MD5`.
    return _Label(name, strength, start, end, before) if strength and not is_cipher else None


def _following(text: str, label: _Label) -> Span | None:
    if not (sign := _SIGN.match(text, label.end)):
        return None
    start = sign.end()
    if sign["tag"]:
        end = text.index("</", start)
        value = Value(start, end, text[start:end], quoted=True)
        joint: Joint = "assigned" if label.before.endswith("<") else "beside"
        return value.span if _is_secret(text, label, value, joint) else None
    if sign["stated"] and (below := _NEXT_LINE.match(text, start, start + 4 * GLANCE)):
        value_below = value_at(text, below.end(), whole=True)
        is_value = value_below and below.string[value_below.end : value_below.end + 1] != ":"
        return _secret_at(text, label, below.end(), "beside") if is_value else None
    in_connection = sign[0] == "=" and label.before.rstrip(" ").endswith(";")
    if in_connection and (setting := _IN_CONNECTION.match(text, start)):
        value = Value(*setting.span(), setting[0], quoted=True)
        return value.span if _is_secret(text, label, value, "assigned") else None
    if sign[0] == "=" and (line := _whole_line(text, label)):
        return line.span if _is_secret(text, label, line, "assigned") else None
    if sign[0] == "= ":
        return _secret_at(text, label, start, "beside")  # An empty value, and then another word.
    return _secret_at(text, label, start, _joint(label, sign))


def _whole_line(text: str, label: _Label) -> Value | None:
    """On a line of a `.env` file, every sign up to the end belongs to the value."""
    if label.name.isupper() and _OPENS_VARIABLE.search(label.before[-30:]):
        rest = _REST_OF_LINE.match(text, label.end + 1)
        if rest and not _CALL.match(rest[0]):
            return Value(*rest.span(), rest[0], quoted=True)
    return None


def _joint(label: _Label, sign: re.Match[str]) -> Joint:
    if (
        sign["assigned"]
        or sign["attribute"]
        or (sign[0].isspace() and _SETS.search(label.before[-20:]))
    ):
        return "assigned"
    if sign["call"]:
        defines = label.before.endswith(("define('", 'define("')) or label.name.startswith("--")
        return "assigned" if defines or re.search(r"\.(?:set|with)[A-Z]", label.name) else "beside"
    return "stated" if sign["stated"] else "beside"


def _paired(text: str, label: _Label, field: str) -> Span | None:
    """The value of `name: DB_PASSWORD`, which stands in a field after it or before it."""
    if after := _VALUE_AFTER.match(text, label.end):
        return _secret_at(text, label, after.end(), "assigned")
    field_start = label.start - len(field)
    earlier = list(_VALUE_BEFORE.finditer(text, max(0, field_start - 4 * GLANCE), field_start))
    span = _secret_at(text, label, earlier[-1].end(), "assigned") if earlier else None
    is_pair = span and _UP_TO_NAME.fullmatch(text, span[1], field_start)
    return span if is_pair else _following(text, label)


def _nearby(text: str, label: _Label) -> Span | None:
    """A key that follows its name within a few words, in no set form."""
    key = _NEARBY.match(text, label.end) if label.strength != "possible" else None
    return key.span(1) if key and is_random(key[1]) else None


def _secret_at(text: str, label: _Label, start: int, joint: Joint) -> Span | None:
    is_variable = label.name.isupper() and "_" in label.name
    in_list = label.before[-1:] in ("?", "&", ";", ",") or not (is_variable or joint == "stated")
    glance = value_at(text, start, in_list=in_list)
    if glance is None or not _is_secret(text, label, glance, joint):
        return None
    return (value_at(text, start, in_list=in_list, whole=True) or glance).span


def _is_secret(text: str, label: _Label, value: Value, joint: Joint) -> bool:
    """`password=hunter` is a secret; "the token: stored in a cookie" is a sentence."""
    if len(value.text) < 4 or value.stands_in or _is_remark(text, value):
        return False
    if label.strength == "possible":
        is_named = joint != "beside" or label.name.lower().endswith("key")
        return is_named and is_key(value.text) and not _is_commit(value, joint)
    if joint == "beside":
        return _is_secret_beside(text, label, value)
    if _looks_chosen(label, value):
        return True
    if label.strength == "likely" or _is_passed_on(text, label, value):
        return False
    if value.quoted:
        return True
    if joint == "assigned":
        # `token = other` is code. A shell and a file of settings have no spaces, or capitals.
        spaced = text.startswith(" ", label.end) and not label.name.isupper()
        if not spaced:
            return label.strength == "password" or not value.text.isdigit()
    return label.strength == "password" and _has_own_line(text, label, value)


def _is_secret_beside(text: str, label: _Label, value: Value) -> bool:
    if not value.quoted and _OTHER_SETTING.match(value.text) and not is_jumbled(value.text):
        return False
    is_password = label.strength == "password"
    if label.name.startswith("-") or _has_own_line(text, label, value):
        return (is_password and value.quoted) or _looks_chosen(label, value)
    if not is_password:
        is_default = value.quoted and label.name.isupper() and is_opaque(value.text)
        return is_default or (is_key(value.text) and not _is_commit(value, "beside"))
    between = text[label.end : value.start].strip(" `\"'")
    if value.quoted and between.split()[-1:] == ["is"] and " " not in value.text:
        return True
    return is_random(value.text) or (bool(between or value.quoted) and is_opaque(value.text))


def _is_commit(value: Value, joint: Joint) -> bool:
    return joint == "beside" and bool(_COMMIT.fullmatch(value.text))


def _looks_chosen(label: _Label, value: Value) -> bool:
    is_phrase = label.strength != "likely" and _PHRASE.fullmatch(value.text[:GLANCE])
    return bool(is_phrase and len(value.text) > 5) or is_opaque(value.text)


def _is_remark(text: str, value: Value) -> bool:
    """A comment where the value would be, or a prompt such as "Enter your password"."""
    if value.quoted:
        return bool(_PROMPT.search(value.text[:GLANCE]))
    return text[value.start - 1 : value.start + 1] == " #" and not (
        is_random(value.text) or is_jumbled(value.text)
    )


def _is_passed_on(text: str, label: _Label, value: Value) -> bool:
    """In `login(password=new_password)`, the value is a variable."""
    if value.quoted or label.name.isupper() or not value.text.isidentifier():
        return False
    is_argument = text[value.end : value.end + 1] in (",", ")")
    return value.text == label.name.rpartition(".")[2] or (
        is_argument and strength_of(value.text) is not None
    )


def _has_own_line(text: str, label: _Label, value: Value) -> bool:
    """As in a configuration file."""
    opens = _OPENS_LINE.search(label.before[-60:])
    return bool(opens and _ENDS_LINE.match(text, value.end + value.quoted))

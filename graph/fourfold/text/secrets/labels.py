"""Finds values that follow a secret's name: `DB_PASSWORD=...`, `--token ...`, `<secret>...`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from fourfold.text.secrets.names import STEMS, Strength, strength_of
from fourfold.text.secrets.patterns import lazy_pattern
from fourfold.text.secrets.values import (
    SAMPLE_LENGTH,
    Span,
    Value,
    is_jumbled,
    is_key,
    is_opaque,
    is_random,
    value_at,
)

#: What connects a value to its name: `=` ("assigned"), `:` ("stated"), or nothing that proves it to
#: be a value ("beside").
Separator = Literal["assigned", "stated", "beside"]

_STEM = lazy_pattern("|".join(STEMS))
_NAME_END = lazy_pattern(r"[\w-]*+(?:\.\w[\w-]*+){0,3}")
_NAME_START = lazy_pattern(r"[\w.-]*+")
_WORD_BEFORE = lazy_pattern(r"[A-Za-z]{3,12} \Z")
_CLOSE = r"(?:\\?[\"'`]|\*\*|__)?\]?"
_GAP = r"[ \t]{0,40}+"
_SEPARATOR = lazy_pattern(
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
_NEXT_LINE = lazy_pattern(r"\r?\n[ \t]{1,40}+(?=\S++[ \t\r]*+(?:\n|\Z))")
#: A keyword after which a name and its value are separated by a space, as in `ENV NAME value`.
_SETTER_KEYWORD = lazy_pattern(
    r"(?:\b(?:ENV|ARG|[Ss]et[Ee]nv|setx|set -[gxU]{1,3})[ \t]{1,8}|#define )\Z"
)
_OPENS_LINE = lazy_pattern(r"\n[ \t>#*-]*+[\"']?\Z")
_OPENS_VARIABLE = lazy_pattern(r"\n[ \t+-]*+(?:export |ENV )?\Z")
_REST_OF_LINE = lazy_pattern(r"(?![\"'])\S{4,200}+(?<![,;.\"'`])(?=[ \t\r]*+(?:\n|\Z))")
#: Matches a value that is really code, or that contains a second setting.
_CODE_OR_SETTING = lazy_pattern(
    r"[A-Za-z_]+(?:\.[A-Za-z_]+)+(?:[(\[]|$)|[a-z_]+\(.*\)$|.*[;&,][A-Z_]{3,40}="
)
_COMMIT = lazy_pattern(r"[\da-f]{40}")
#: Words with a number, such as `summer2024`. It does not match a ticket key.
_PHRASE = lazy_pattern(r"[A-Z]?[a-z]+(?:[-_.][A-Za-z]+)*[-_.]?\d+(?:[-_.]\w+)*")
_ENDS_LINE = lazy_pattern(r"[ \t\r]*+(?:\n|\Z|(?<=\s)#)")
_OTHER_SETTING = lazy_pattern(r"-|[\w.-]+=[^=]")
_PROMPT = lazy_pattern(r" (?:your|a|the|or|new|invalid|forgot) (?:password|token)\b", re.I)
#: A key shortly after its label. It must mix upper and lower case, which rules out commit ids and
#: checksums.
_NEARBY = lazy_pattern(
    r"(?:[^/\n]|\n(?!\S{0,40}+ )){1,40}?(?<=[\s\"'`=])"
    r"(?=[a-z\d_+-]{0,20}[A-Z])(?=[A-Z\d_+-]{0,20}[a-z])"
    r"((?=[\w-]{0,8}[A-Za-z\d+/]{20})[\w+/-]{24,}+=*+)(?![\w(]|\.\w)",
    re.A,
)
#: A value in a connection string, where it may contain spaces or be enclosed in braces.
_IN_CONNECTION = lazy_pattern(
    r"\{(?:[^}\n]|\}\}){1,200}+\}(?=;|[\"']|\s|\Z)|[^;\"'\n=]{1,100}+(?=;)"
)

#: The next patterns match a name and its value in two fields, as in `name: X` and `value: Y`.
_NAME_FIELD = lazy_pattern(
    r"(?:(?:name|key)\\?[\"']?[ \t]{0,9}[:=>][ \t]{0,9}|variable |--name )\\?[\"']?\Z", re.I
)
_VALUE_FIELD = (
    r"\\?[\"'<]?(?:--)?(?:parameter)?(?:value|default)\\?[\"']?[ \t]{0,20}[:=> ][ \t]{0,9}"
)
_OTHER_FIELD = r"[\"']?(?!name|key)\w{1,20}[\"']?[ \t]{0,20}[:=][^\n{}]{0,100}?(?:\n|, )\s{0,40}+"
_VALUE_AFTER = lazy_pattern(
    rf"\\?[\"']?(?:</\w{{1,9}}>| \{{|,|[ \t]+#[^\n]{{0,99}})?\s{{0,80}}+(?:{_OTHER_FIELD}){{0,3}}?"
    rf"{_VALUE_FIELD}(?:[|>][+-]?\s{{1,60}})?",
    re.I,
)
_VALUE_BEFORE = lazy_pattern(rf"(?:- |\{{\s{{0,40}}|<\w{{1,20}} ){_VALUE_FIELD}", re.I)
_UP_TO_NAME = lazy_pattern(r"\\?[\"']?,?\s{0,80}+\\?[\"']?(?:parameter)?", re.I)


@dataclass(frozen=True, slots=True)
class _Label:
    name: str
    strength: Strength
    start: int
    end: int
    before: str
    """The text before the name. It begins with a newline if it reaches the start of the text."""


def find(text: str, lowered: str) -> Iterator[Span]:
    done = 0
    while stem := _STEM.search(lowered, done):
        ending = _NAME_END.match(text, stem.end())
        done = ending.end() if ending else stem.end()
        if label := _label_at(text, stem.start(), done):
            field = _NAME_FIELD.search(label.before[-40:])
            span = (
                _paired_field_value(text, label, field[0]) if field else _value_after(text, label)
            )
            if span := span or _nearby_key(text, label):
                yield span
                done = max(done, span[1])


def _label_at(text: str, stem: int, end: int) -> _Label | None:
    opening = _NAME_START.match(text[max(0, stem - SAMPLE_LENGTH) : stem][::-1])
    start = stem - (opening.end() if opening else 0)
    name = text[start:end]
    before = ("\n" if start <= 2 * SAMPLE_LENGTH else "") + text[
        max(0, start - 2 * SAMPLE_LENGTH) : start
    ]
    strength = strength_of(name)
    # In "API key" and "second pass", the word before belongs to the name.
    if name.lower() in ("key", "pass") and (word := _WORD_BEFORE.search(before[-13:])):
        joined = strength_of(word[0] + name)
        strength = strength if joined == "password" else joined
    is_cipher = before.endswith(":!")  # It is a cipher's name, as in `HIGH:!PSK:!MD5`.
    return _Label(name, strength, start, end, before) if strength and not is_cipher else None


def _value_after(text: str, label: _Label) -> Span | None:
    if not (sign := _SEPARATOR.match(text, label.end)):
        return None
    start = sign.end()
    if sign["tag"]:
        end = text.index("</", start)
        value = Value(start, end, text[start:end], quoted=True)
        separator: Separator = "assigned" if label.before.endswith("<") else "beside"
        return value.span if _is_secret(text, label, value, separator) else None
    if sign["stated"] and (below := _NEXT_LINE.match(text, start, start + 4 * SAMPLE_LENGTH)):
        value_below = value_at(text, below.end(), whole=True)
        is_value = value_below and below.string[value_below.end : value_below.end + 1] != ":"
        return _secret_at(text, label, below.end(), "beside") if is_value else None
    in_connection = sign[0] == "=" and label.before.rstrip(" ").endswith(";")
    if in_connection and (setting := _IN_CONNECTION.match(text, start)):
        value = Value(*setting.span(), setting[0], quoted=True)
        return value.span if _is_secret(text, label, value, "assigned") else None
    if sign[0] == "=" and (line := _env_line_value(text, label)):
        return line.span if _is_secret(text, label, line, "assigned") else None
    if sign[0] == "= ":
        # The value is empty, and another word follows.
        return _secret_at(text, label, start, "beside")
    return _secret_at(text, label, start, _separator_of(label, sign))


def _env_line_value(text: str, label: _Label) -> Value | None:
    """Return the value on a line of a `.env` file, where it runs to the end of the line."""
    if label.name.isupper() and _OPENS_VARIABLE.search(label.before[-30:]):
        rest = _REST_OF_LINE.match(text, label.end + 1)
        if rest and not _CODE_OR_SETTING.match(rest[0]):
            return Value(*rest.span(), rest[0], quoted=True)
    return None


def _separator_of(label: _Label, sign: re.Match[str]) -> Separator:
    if (
        sign["assigned"]
        or sign["attribute"]
        or (sign[0].isspace() and _SETTER_KEYWORD.search(label.before[-20:]))
    ):
        return "assigned"
    if sign["call"]:
        defines = label.before.endswith(("define('", 'define("')) or label.name.startswith("--")
        return "assigned" if defines or re.search(r"\.(?:set|with)[A-Z]", label.name) else "beside"
    return "stated" if sign["stated"] else "beside"


def _paired_field_value(text: str, label: _Label, field: str) -> Span | None:
    """Find the value for a field such as `name: DB_PASSWORD`, in the field after or before it."""
    if after := _VALUE_AFTER.match(text, label.end):
        return _secret_at(text, label, after.end(), "assigned")
    field_start = label.start - len(field)
    earlier = list(
        _VALUE_BEFORE.finditer(text, max(0, field_start - 4 * SAMPLE_LENGTH), field_start)
    )
    span = _secret_at(text, label, earlier[-1].end(), "assigned") if earlier else None
    is_pair = span and _UP_TO_NAME.fullmatch(text, span[1], field_start)
    return span if is_pair else _value_after(text, label)


def _nearby_key(text: str, label: _Label) -> Span | None:
    """Find a random key within a few words after the label, whatever separates them."""
    key = _NEARBY.match(text, label.end) if label.strength != "possible" else None
    return key.span(1) if key and is_random(key[1]) else None


def _secret_at(text: str, label: _Label, start: int, separator: Separator) -> Span | None:
    is_variable = label.name.isupper() and "_" in label.name
    in_list = label.before[-1:] in ("?", "&", ";", ",") or not (
        is_variable or separator == "stated"
    )
    sample = value_at(text, start, in_list=in_list)
    if sample is None or not _is_secret(text, label, sample, separator):
        return None
    return (value_at(text, start, in_list=in_list, whole=True) or sample).span


def _is_secret(text: str, label: _Label, value: Value, separator: Separator) -> bool:
    """Whether the value after a label is a secret.

    `password=hunter` has one, but "the token: stored in a cookie" is only a sentence.
    """
    if len(value.text) < 4 or value.is_placeholder or _is_comment_or_prompt(text, value):
        return False
    if label.strength == "possible":
        is_named = separator != "beside" or label.name.lower().endswith("key")
        return is_named and is_key(value.text) and not _is_commit(value, separator)
    if separator == "beside":
        return _is_secret_beside(text, label, value)
    if _looks_like_password(label, value):
        return True
    if label.strength == "likely" or _is_variable(text, label, value):
        return False
    if value.quoted:
        return True
    if separator == "assigned":
        # `token = other` is code. Shell commands and settings files have no spaces around `=`, or
        # have the name in capitals.
        spaced = text.startswith(" ", label.end) and not label.name.isupper()
        if not spaced:
            return label.strength == "password" or not value.text.isdigit()
    return label.strength == "password" and _has_own_line(text, label, value)


def _is_secret_beside(text: str, label: _Label, value: Value) -> bool:
    if not value.quoted and _OTHER_SETTING.match(value.text) and not is_jumbled(value.text):
        return False
    is_password = label.strength == "password"
    if label.name.startswith("-") or _has_own_line(text, label, value):
        return (is_password and value.quoted) or _looks_like_password(label, value)
    if not is_password:
        is_default = value.quoted and label.name.isupper() and is_opaque(value.text)
        return is_default or (is_key(value.text) and not _is_commit(value, "beside"))
    between = text[label.end : value.start].strip(" `\"'")
    if value.quoted and between.split()[-1:] == ["is"] and " " not in value.text:
        return True
    return is_random(value.text) or (bool(between or value.quoted) and is_opaque(value.text))


def _is_commit(value: Value, separator: Separator) -> bool:
    return separator == "beside" and bool(_COMMIT.fullmatch(value.text))


def _looks_like_password(label: _Label, value: Value) -> bool:
    is_phrase = label.strength != "likely" and _PHRASE.fullmatch(value.text[:SAMPLE_LENGTH])
    return bool(is_phrase and len(value.text) > 5) or is_opaque(value.text)


def _is_comment_or_prompt(text: str, value: Value) -> bool:
    """Whether the value is really a comment, or a prompt such as "Enter your password"."""
    if value.quoted:
        return bool(_PROMPT.search(value.text[:SAMPLE_LENGTH]))
    return text[value.start - 1 : value.start + 1] == " #" and not (
        is_random(value.text) or is_jumbled(value.text)
    )


def _is_variable(text: str, label: _Label, value: Value) -> bool:
    """Whether the value is a variable, as in `login(password=new_password)`."""
    if value.quoted or label.name.isupper() or not value.text.isidentifier():
        return False
    is_argument = text[value.end : value.end + 1] in (",", ")")
    return value.text == label.name.rpartition(".")[2] or (
        is_argument and strength_of(value.text) is not None
    )


def _has_own_line(text: str, label: _Label, value: Value) -> bool:
    """Whether the label and its value are alone on their line, as in a configuration file."""
    opens = _OPENS_LINE.search(label.before[-60:])
    return bool(opens and _ENDS_LINE.match(text, value.end + value.quoted))

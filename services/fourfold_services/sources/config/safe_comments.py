"""Keeps the words of a comment in a configuration file, and no value that may be secret."""

import re

from fourfold_services.sources.config import safe_values
from fourfold_services.sources.config.safe_lines import (
    HIDDEN,
    MAX_LINE,
    URL,
    safe_words,
    without_assigned,
)

#: A value with this many words is a sentence.
_SENTENCE_WORDS = 3
_SETTING = re.compile(
    r"(?:- +|export +|\{ *)?[\"']?(?P<key>[\w./-]++)[\"']?(?: *=|:(?= |$)) *(?P<value>.*)"
)
#: Settings in formats that have no colon or equals sign, and the lines of a command.
_OTHER_SETTING = re.compile(
    r"(?:ENV|ARG|RUN) .*|<[\w:.-]+[ >].*>|- +[\"'-].*|--\w\S*(?: +\S+)?|\w+_\w+ +\S+|\S+ .*[\"'];"
    r"|\w*(?:pass(?:word|wd)?|secret|token) +\S+|[\"'].*[\"'],?"
)
_LABEL = re.compile(r"[A-Z][a-z]+|TODO|FIXME|NOTE|XXX|HACK|see|refs?|source|docs?|issue|context")
_CITES = re.compile(r"https?://\S+|\S*#\d+\W?|[A-Z]+-\d+\W?|[A-Z]?[a-z]+[.:)]")
_COMMIT = re.compile(r"(?i:commit|see|in|by|since|revert(?:s|ed)?) [\da-f]{7,40}\b")
_STATED_SECRET = re.compile(
    r"(?i)(\b(?:pass(?:word|wd|phrase)|secret|token|key|pin)(?: (?:is|was))?[:=] *)\S+$"
)
#: How people note the value that a secret had, or has elsewhere.
_FORMER_VALUE = re.compile(
    r"(?i)(\b(?:was|is|old|previously|formerly|default|use|or|e\.g\.):? )\S+$"
)
_UNSPACED_SCRIPT = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]")
_ORDINARY = re.compile(r"@?[^\W\d]*(?:['./-][^\W\d]+)*")


def setting_comment(line: str, *, on_secret: bool) -> str:
    """Return what is kept of a comment's line.

    A comment that stands on a secret may hold a former one, so it keeps only ordinary words.
    """
    written, mark, remark = line.partition(" # ")
    if mark and _SETTING.fullmatch(written := written.rstrip()):
        on_secret = on_secret or safe_values.is_secret_key(
            written.partition(":")[0].partition("=")[0].strip()
        )
        parts = (written, remark.partition(" # ")[0].strip())
        return " ".join(setting_comment(part, on_secret=on_secret) for part in parts).strip()
    if _is_commented_out(line, on_secret):
        # Sample files explain settings that they only show this way, so the key is kept.
        if on_secret or not (setting := _SETTING.fullmatch(line)):
            return ""
        key, value = setting["key"], setting["value"]
        if safe_values.is_secret_key(key) or safe_values.RANDOM.search(key) or not value.strip("="):
            return ""
        value = safe_words(value[:MAX_LINE], ("value", key), is_command=False)
        return f"`{line[: setting.start('value')]}{value}`"
    line = _STATED_SECRET.sub(rf"\1{HIDDEN}", without_assigned(line))
    if on_secret:
        line = _FORMER_VALUE.sub(lambda m: m[0] if m[0][-1] == "." else m[1] + HIDDEN, line)
        return " ".join(word if _is_ordinary(word) else HIDDEN for word in line.split())
    return without_random_words(line)


def without_random_words(line: str) -> str:
    """Hide what looks like a generated key. A link, or the sha of a commit, is none."""
    if not safe_values.RANDOM.search(line):
        return line
    cited = [m.span() for pattern in (URL, _COMMIT) for m in pattern.finditer(line)]
    return safe_values.RANDOM.sub(
        lambda m: m[0] if any(a <= m.start() < b for a, b in cited) else HIDDEN, line
    )


def _is_commented_out(line: str, on_secret: bool) -> bool:
    if match := _SETTING.fullmatch(line):
        key, value = match["key"], match["value"]
        words = value.split()
        is_sentence = len(words) >= _SENTENCE_WORDS and not re.match(r"[\"'\[{]|\w+=", value)
        is_label = _LABEL.fullmatch(key) and (not value or " " in value or _CITES.fullmatch(value))
        holds_secret = safe_values.is_secret_key(key) or (
            key.islower() and safe_values.is_free_form(key)
        )
        return holds_secret or not (is_sentence or is_label)
    if " " not in (word := line.removeprefix("- ")):
        is_words = line.isalpha() or _UNSPACED_SCRIPT.search(line)
        return not (_CITES.fullmatch(word) or (is_words and not on_secret))
    return bool(_OTHER_SETTING.fullmatch(line))


def _is_ordinary(word: str) -> bool:
    plain = word.strip("()[].,:;`")
    is_word = _ORDINARY.fullmatch(plain) and not safe_values.RANDOM.search(plain)
    return bool(is_word or _CITES.fullmatch(plain) or safe_values.is_harmless(plain))

"""Decides where a value ends, and whether it looks like a secret or like a placeholder for one."""

import re
from dataclasses import dataclass

from fourfold.text.secrets.names import Strength
from fourfold.text.secrets.patterns import lazy_pattern

MASK = "[secret]"
Span = tuple[int, int]

#: This many characters of a value are enough to classify it. Reading more would take quadratic
#: time.
SAMPLE_LENGTH = 160
#: Split where the case changes or digits begin, random text has pieces of about two characters,
#: and names in code have pieces of four or more.
_RANDOM_PIECE = 2.8
#: A generated password has even shorter pieces, because symbols split them too.
_JUMBLED_PIECE = 2.3
#: The length of the shortest keys that providers issue.
KEY_LENGTH = 16

_QUOTED = lazy_pattern(
    r"(?:[bruNE]|@)?(?:\"{3}([^\"]{1,4000}+)\"{3}|'{3}([^']{1,4000}+)'{3}"
    r"|\"((?:[^\"\\\n]|\\.|\"\"(?=\w))*+)\"|'((?:[^'\n\\]|''(?=\w)|\\'(?=\w)|\\)*+)'"
    r"|\\\"((?:[^\"\\\n]|\\[^\"\n])*+)\\\"|\u201c([^\u201c\u201d\n]*+)\u201d)"
    r"(?!\w|\[secret\])"
)
#: The end of the string, tag or table cell that encloses the value.
_OUTER_END = r"[\"'`](?:[,;)\]}>]|/>)|,\\?\"\w{1,60}+\\?\":|</|<br\b|\\[nr](?![a-z]*\d)|\\\""
#: In a query or a connection string, the next setting follows with no space.
_PLAIN = r"[^\s\"'`<\\;&,]++"
_VALUE_IN_LIST = lazy_pattern(
    rf"(?:{_PLAIN}|(?!{_OUTER_END}|[;&,][A-Za-z][\w .-]{{0,40}}+=(?!=|\s|\Z))\S)++"
)
_VALUE_ALONE = lazy_pattern(rf"(?:{_PLAIN}|(?!{_OUTER_END}|[;&,][A-Z_]{{3,40}}+=)\S)++")
_RUN = lazy_pattern(r"\S{3,}+")
_NEXT_SETTING = lazy_pattern(r"\W{1,4}n?(?:[A-Z]?[a-z]{3}|[A-Z]{3}|[a-z]{1,2}=|\Z)")
_OPENERS = {")": "(", "]": "[", "}": "{"}

_TEMPLATE = lazy_pattern(
    r"\$?\{\{|\$\{[\w.]+(?:[:}\[/-]|$)|\$\([A-Za-z_][\w./-]*(?:[ )]|$)|[#%]\{[@\w.]+[}\[(]|<%|\{% "
    r"|(?:\$(?:env:)?[A-Z_][A-Z\d_]*|\$[a-z_][A-Za-z_]*\d?(?:(?:->|\.|\[)\D*)?|\$\d|%\w+%"
    r"|%(?:\(\w+\))?[a-z]|\{[A-Za-z_.]*\d?\}|<[A-Za-z][A-Za-z_ .-]*\d?>?|\[[A-Za-z_ -]*\]"
    r"|@[A-Z_]+@|__[A-Z_]+__|[\W_]*|[xX*.-]+|[\w-]{0,12}(?:\.{3}|\*{3,}))$"
)
_CLOSING_BRACKET = lazy_pattern(r"[})>]")
_PATH_OR_URL = lazy_pattern(
    r"(?:~|\.{1,2})?(?:/[\w.%-]{1,60})+/?$|[a-z+]{2,12}://|arn:aws|[A-Z]:\\"
    r"|[\w.,/-]+\.(?:pem|key|crt|json|ya?ml|txt|p12|jks|env|py|js|go|rb|md)$"
)
_CODE = lazy_pattern(
    r"[&*!@:(\[{]{0,2}(?!\w\d+[(\[{<])[A-Za-z_]\w*(?:(?:\.|->|::|\?\.)[A-Za-z_]\w*)*[(\[{<]"
    r"|[&*!@:]?[A-Za-z_]\w*(?:(?:\.|->|::|\?\.)[A-Za-z_]\w*)+[?!]?$|[&*!@:]{1,2}[A-Za-z_]+$"
    r"|[(\[{][\"'\[{(]|\[\]\w"
)
#: Words that describe a secret where its value might be, as in `password: required`.
_DESCRIPTION = lazy_pattern(
    r"none|null|nil|true|false|yes|no|on|off|empty|unset|undefined|required|optional|string|str"
    r"|text|bool|boolean|hashed|encrypted|redacted|unchanged|oauth\d\S{0,2}|base\d\d|sha-?\d+"
    r"|[her]s\d{3}|argon2\w{0,2}|pbkdf2|scram-sha-\d+|md5|utf-?8|u?int\d+|x\.?509|aes-?\d+"
    r"|ed25519|bcrypt|bearer|basic|your[_ -][a-z_ -]+|include|inherit|same-origin"
    r"|v\d(?:alpha|beta)\d"
    r"|[~^v]?\d{1,3}\.\d{1,3}\.\d{1,3}(?:-[a-z]{1,6}\.?\d{0,2})?",
    re.I,
)
_SCHEME = lazy_pattern(r"\A(?:bearer|basic|token) ", re.I)
_PIECE = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_CHUNK = lazy_pattern(r"[A-Za-z\d]{8,}")
_LONG_CHUNK = lazy_pattern(rf"[A-Za-z\d]{{{KEY_LENGTH},}}")
_UNLIKE_A_WORD = lazy_pattern(r"\d{5}|[a-z]{17}|[A-Z]{17}")
_JOINED_WORDS = lazy_pattern(
    r"(?:[a-z]+\d{0,2}|\d{1,4})(?:[-_./:](?:[a-z]+\d{0,2}|\d{1,4}))+", re.I
)
_UUID = lazy_pattern(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.I)


@dataclass(frozen=True, slots=True)
class Value:
    start: int
    end: int
    text: str
    quoted: bool

    @property
    def span(self) -> Span:
        return self.start, self.end

    @property
    def is_placeholder(self) -> bool:
        """Whether this is a variable, a call, a path or a template, and so not itself a secret."""
        text = _SCHEME.sub("", self.text[:SAMPLE_LENGTH])
        if MASK in text:
            # Text that was masked by weaker rules may have the end of a secret left after the mask.
            rest = text.replace(MASK, "")
            return not (text.startswith(MASK) and re.search(r"\w", rest)) or " " in rest
        if is_template(text) or _DESCRIPTION.fullmatch(text):
            return True
        if is_jumbled(text) and "://" not in text:
            return False
        if _PATH_OR_URL.match(text) and ("://" in text or not is_random(text)):
            return True
        return not self.quoted and bool(_CODE.match(text)) and not is_random(text)


def value_at(text: str, start: int, *, in_list: bool = False, whole: bool = False) -> Value | None:
    """Read the value at `start`: a quoted string, or everything up to the next space.

    A long value is cut short unless `whole` is set.
    """
    stop = len(text) if whole else start + SAMPLE_LENGTH
    if quoted := _QUOTED.match(text, start, len(text) if whole else start + 25 * SAMPLE_LENGTH):
        group = quoted.lastindex or 0
        return Value(*quoted.span(group), quoted[group], True) if quoted[group] else None
    start += text[start : start + 1] in ("`", '"', "'")
    if not (bare := (_VALUE_IN_LIST if in_list else _VALUE_ALONE).match(text, start, stop)):
        return None
    word = bare[0]
    # A generated password may contain characters that would end any other value.
    rest = _RUN.match(text, bare.end(), stop)
    if rest and is_jumbled(word + rest[0]) and not _NEXT_SETTING.match(rest[0]):
        word += rest[0]
    word = _without_punctuation(word)
    return Value(start, start + len(word), word, False) if word else None


def _without_punctuation(word: str) -> str:
    """Strip trailing punctuation that belongs to the surrounding sentence or code."""
    end = len(word)
    unopened = {c: word.count(c) - word.count(opener) for c, opener in _OPENERS.items()}
    while end and (word[end - 1] in ".,;:`\"'\\" or unopened.get(word[end - 1], 0) > 0):
        end -= 1
        unopened[word[end]] = unopened.get(word[end], 0) - 1
    return word if word.endswith("...") else word[:end]


def is_template(text: str) -> bool:
    """Whether the text is a template such as `${NAME}`.

    A generated password may begin like one, but has no closing bracket.
    """
    text = text[:SAMPLE_LENGTH]
    is_open = text.startswith(("${", "$(", "{{", "#{", "%{", "<%")) and not _CLOSING_BRACKET.search(
        text
    )
    return bool(_TEMPLATE.match(text)) and not (is_open and is_random(text))


def is_random(text: str) -> bool:
    """Whether some part of the text looks like neither words nor an identifier."""
    text = text[:SAMPLE_LENGTH]
    for chunk in _CHUNK.findall(text):
        pieces = len(_PIECE.findall(chunk))
        if pieces > 3 and (len(chunk) < _RANDOM_PIECE * pieces or _is_long_mix(chunk, pieces)):
            return True
    return bool(_UUID.search(text))


def is_jumbled(text: str) -> bool:
    """Whether the text mixes both cases and symbols at random, as a generated password does."""
    pieces = _PIECE.findall(text := text[:SAMPLE_LENGTH])
    has_both_cases = text not in (text.lower(), text.upper())
    is_short = len(pieces) > 2 and sum(map(len, pieces)) < _JUMBLED_PIECE * len(pieces)
    return len(text) >= 8 and " " not in text and has_both_cases and is_short


def _is_long_mix(chunk: str, pieces: int) -> bool:
    """Whether a long chunk mixes digits with letters of one case.

    Such a chunk has long pieces however random it is, so it needs a test of its own.
    """
    return len(chunk) >= KEY_LENGTH and pieces > 3 and (chunk.islower() or chunk.isupper())


def is_unlike_words(text: str) -> bool:
    return is_random(text) or bool(_UNLIKE_A_WORD.search(text[:SAMPLE_LENGTH]))


def is_key(text: str) -> bool:
    text = text[:SAMPLE_LENGTH]
    is_mixed = any(not (c.isalpha() or c.isdigit()) for c in _LONG_CHUNK.findall(text))
    is_generated = is_random(text) or (is_mixed and is_unlike_words(text))
    return len(text) >= KEY_LENGTH and " " not in text and is_generated


def is_opaque(text: str) -> bool:
    """Whether the text has letters mixed with digits or symbols, as a chosen password would."""
    text = text[:SAMPLE_LENGTH]
    if len(text) < 6 or " " in text or not re.search(r"[^\W\d_]", text):
        return False
    if MASK in text or len(text) > SAMPLE_LENGTH // 2 or is_jumbled(text):
        return True
    if is_random(text) or (len(text) >= KEY_LENGTH and is_unlike_words(text)):
        return True
    return bool(re.search(r"[\d!@#$%^*+&]", text.strip("*"))) and not _JOINED_WORDS.fullmatch(text)


def is_secret_field(text: str, strength: Strength | None) -> bool:
    """Whether a whole string is a secret, given the strength of its field's name."""
    if not (strength and text) or Value(0, len(text), text, True).is_placeholder:
        return False
    if strength == "possible":
        return is_key(text)
    return strength != "likely" or is_opaque(text)

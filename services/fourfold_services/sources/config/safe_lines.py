"""Rewrites a line of settings, code or comment without the values that may be secret."""

import re

from fourfold_services.sources.code.comments import is_code
from fourfold_services.sources.config import safe_values
from fourfold_services.sources.config.settings import Setting

HIDDEN = "…"
#: What follows is not looked at, and not kept.
_MAX_LINE = 400

_STRING = r"\"(?:[^\"\\]|\\.)*+(?:\"|$)|(?<!\w)'(?:[^'\\]|\\.)*+'|`[^`]*+`"
_REFERENCE = r"\$?\{\{.*?\}\}|\{%.*?%\}|\$\{[\w.]+\}|\$\(\w+\)|\$[A-Z_]+\b"
_TOKEN = re.compile(
    rf"(?P<reference>{_REFERENCE})|(?P<key>(?<![\w.-])[\w.-]++(?:=(?!=)|[\"']?(?: = |: )))"
    rf"|(?P<string>{_STRING})|</\w[\w:.-]*>|(?P<word>(?:[^\s\"'\[\](){{}},;<>|&\\]|[<>]=?(?=\d))++)"
)
_FLAG = re.compile(
    r"--[a-z][a-z-]*|-[a-zA-Z]\d?|-[Wf][a-z]+(?:-[a-z]+)+|[-+=:!?/*>]+[-+]?|[&*][a-z_-]+"
)
#: The name of a variable, a function or a file: words that are joined by underscores or dots.
_NAME = re.compile(r"[./]*[A-Za-z]+(?:[._/]+[A-Za-z]+)+:?")
_COMMAND_START = re.compile(r"(?:^|&&|\|\|?|;|\b(?:RUN|sudo|then|do|if|import|from|def|class))\s*$")
_INSTALLS = re.compile(r"\b(?:install|add|FROM|COPY|WORKDIR|USER)\b")
_RUNS = re.compile(r"run|script|commands?|cmd|entrypoint")
#: Letters mixed with digits, or with changes of case, as in a key and in no word.
_RANDOM = re.compile(
    r"(?<![A-Za-z\d])(?=[A-Za-z\d]*[A-Za-z])(?:(?=(?:[A-Za-z]*+\d++){2}|[A-Za-z]++\d++[A-Za-z]{2})"
    r"[A-Za-z\d]{8,}+|[A-Za-z]{6,}+\d++|(?:[a-z]{0,2}[A-Z]++[a-z]){5}[A-Za-z\d]*+)"
)
_IDENTIFIER = re.compile(r"[A-Za-z_][\w.-]*+")
_URL = re.compile(r"https?://\S+")
_LITERAL = re.compile(_STRING)
_ASSIGNED = re.compile(r"(?<![\w?&/.-])(?P<key>[\w.-]++)=(?P<value>\"[^\"]*\"|'[^']*'|[^\s=`]++)")
_COMMENTED_OUT = re.compile(
    r"(?:- +|export +)?[\"']?(?P<key>[\w./-]++)[\"']?(?: *=|:(?= |$)) *(?P<value>.*)"
)
_LABEL = re.compile(r"[A-Z][a-z]+|TODO|FIXME|NOTE|XXX|HACK|see|refs?|source|docs?|issue|context")
_CITES = re.compile(r"https?://\S+|\S*#\d+\W?|[A-Z]+-\d+\W?|[A-Z]?[a-z]+[.:)]")
#: A value with this many words is a sentence.
_SENTENCE_WORDS = 3
_COMMAND_LANGUAGES = ("shell", "make", "dockerfile", "powershell", "autoconf")


def setting_line(setting: Setting) -> str:
    """Return a line of a configuration file, with `HIDDEN` for each value that is not known to be
    safe.
    """
    value, keys = setting.value[:_MAX_LINE], setting.keys
    if setting.is_secret:
        plain = value.strip("\"', ")
        is_safe = safe_values.is_switch(plain) or not any(map(str.isalnum, plain))
        return setting.head + (value if is_safe else HIDDEN)
    is_public = bool(keys) and safe_values.is_public_key(keys[-1]) and not setting.in_text
    if setting.format.lists_names or (is_public and not _is_free_form(keys)):
        return setting.head + _ASSIGNED.sub(_safe_assignment, _URL.sub(_host_only, value))
    runs = setting.in_text or bool(keys and _RUNS.fullmatch(keys[-1]))
    return setting.head + _safe_words(value, keys, is_command=runs and " " in value)


def code_line(line: str, language: str) -> str:
    """Return a line of code without the literals that may be secret."""
    line = line[:_MAX_LINE].rstrip()
    if language == "terraform":
        return _terraform_line(line)
    if language == "dockerfile" and line.startswith(("ENV ", "ARG ")):
        return _docker_variable(line)
    if language in _COMMAND_LANGUAGES:
        line = _ASSIGNED.sub(_safe_assignment, line)

    def literal(match: re.Match[str]) -> str:
        names = _IDENTIFIER.findall(line, 0, match.start())[-2:]
        text = match[0][1:-1]
        is_secret = any(map(safe_values.is_secret_key, names)) or _RANDOM.search(text)
        return f"{match[0][0]}{HIDDEN}{match[0][0]}" if text and is_secret else match[0]

    return _LITERAL.sub(literal, line)


def code_comment(line: str) -> str:
    """Return a line of a comment in source code. Code among its words loses its secrets."""
    return code_line(line, "shell") if is_code(line) else line


def setting_comment(line: str, *, on_secret: bool) -> str:
    """Return a line of a comment in a configuration file, or "" if it is a commented-out setting.

    A comment that stands on a secret may hold a former one, so it keeps only ordinary words.
    """
    if match := _COMMENTED_OUT.fullmatch(line):
        key, value = match["key"], match["value"]
        is_sentence = len(value.split()) >= _SENTENCE_WORDS and value[0] not in "\"'[{"
        is_label = _LABEL.fullmatch(key) and (not value or " " in value or _CITES.fullmatch(value))
        if safe_values.is_secret_key(key) or not (is_sentence or is_label):
            return ""
    elif " " not in (word := line.removeprefix("- ")) and not _CITES.fullmatch(word):
        return line if line.isalpha() and not (on_secret or _RANDOM.search(line)) else ""
    line = _ASSIGNED.sub(_safe_assignment, line)
    if on_secret:
        words = (w if _is_ordinary(w) else HIDDEN for w in line.split())
        return " ".join(words)
    return " ".join(w if _URL.search(w) else _RANDOM.sub(HIDDEN, w) for w in line.split())


def _is_ordinary(word: str) -> bool:
    plain = word.strip("().,:;`")
    is_word = re.fullmatch(r"[^\W\d]*(?:['./-][^\W\d]+)*", plain) and not _RANDOM.search(plain)
    return bool(is_word or _CITES.fullmatch(plain) or safe_values.is_harmless(plain))


def _is_free_form(keys: tuple[str, ...]) -> bool:
    """Whether the setting lies among free-form ones. A variable's `name` is no value."""
    return keys[-1] != "name" and any(map(safe_values.is_free_form, keys[-2:-1]))


def _safe_words(text: str, keys: tuple[str, ...], *, is_command: bool) -> str:
    """Keep the keys, flags, references and harmless values of a text, and a command's names."""
    pieces, end, key, shows_names = [], 0, "", False
    for match in _TOKEN.finditer(text):
        token, kind = match[0], match.lastgroup
        plain = token.strip("\"'`") if kind == "string" else token
        if kind == "reference":
            token = _LITERAL.sub(lambda m: m[0] if "." in m[0][1:-1] else f'"{HIDDEN}"', token)
        elif kind == "key":
            is_padded = token.endswith("=") and not text[match.end() :].strip("\"' ,")
            token = HIDDEN if is_padded or _RANDOM.search(token) else token
        elif kind and plain:
            is_name = (
                is_command
                and kind == "word"
                and not (key or _RANDOM.search(plain))
                and (
                    shows_names
                    or _NAME.fullmatch(plain)
                    or text.startswith("(", match.end())
                    or _COMMAND_START.search(text, 0, match.start())
                    or _INSTALLS.fullmatch(plain)
                )
            )
            is_safe = (
                is_name
                or _FLAG.fullmatch(plain)
                or re.fullmatch(_REFERENCE, plain)
                or safe_values.is_harmless(plain, (*keys, key) if key else keys)
            )
            if not is_safe or (safe_values.is_secret_key(key) and not plain.startswith("--")):
                token = HIDDEN
            shows_names = shows_names or bool(is_name and _INSTALLS.fullmatch(plain))
        is_secret_flag = plain.startswith("--") and safe_values.is_secret_key(plain)
        key = plain.rstrip("=: \"'") if kind == "key" or is_secret_flag else ""
        pieces += [text[end : match.start()], token]
        end = match.end()
    return re.sub(rf"{HIDDEN}(?:\W{{0,2}}{HIDDEN})+", HIDDEN, "".join(pieces) + text[end:])


def _safe_assignment(match: re.Match[str]) -> str:
    key, value = match["key"], match["value"].strip("\"'").rstrip(".,;)")
    is_safe = (
        safe_values.is_harmless(value, ("value", key))
        or safe_values.is_public_key(key)
        or re.fullmatch(rf"(?:{_REFERENCE})[\w./-]*|\$\(.*", match["value"].strip("\"'"))
    )
    return match[0] if is_safe and not safe_values.is_secret_key(key) else f"{key}={HIDDEN}"


def _host_only(url: re.Match[str]) -> str:
    """A URL's user, and a key in its path or query, may be secret."""
    return _RANDOM.sub(HIDDEN, re.sub(r"(?<=//)[^/\s]*@|\?[^\s\"']*", "", url[0]))


def _docker_variable(line: str) -> str:
    line = re.sub(r"^(\w+ +\w+) +(.*)", lambda m: f'{m[1]}="{m[2].strip(chr(34))}"', line)
    return _ASSIGNED.sub(_safe_assignment, line)


def _terraform_line(line: str) -> str:
    key, equals, value = line.partition("=")
    if not equals:
        return line if line.endswith("{") else _safe_words(line, ("value",), is_command=False)
    name = key.strip().strip('"')
    if safe_values.is_secret_key(name):
        return f"{key}= {HIDDEN}"
    if safe_values.is_public_key(name):
        return line
    return f"{key}={_safe_words(value, (name,), is_command=False)}"

"""Takes out of a tracker's text what its author did not say, and spots what says nothing."""

import re
from collections.abc import Iterator

_HIDDEN = re.compile(r"<!--(?:(?!<!--).)*?-->", re.S)
_FENCE = re.compile(r" {0,3}(?:```|~~~)")
_HEADING = re.compile(r"(#{1,6}) ")
_CHECKBOX = re.compile(r"\s*[-*] \[[ xX]\] ")
#: What GitHub's issue forms put in a field that was left empty.
_UNANSWERED = "_No response_"
#: The line that a mail program puts above the message that is answered.
_ATTRIBUTION = re.compile(r"On .{10,200} wrote:")
_MAIL_FOOTER = re.compile(r"\n(?:—|--) ?\n+(?:You are receiving|Reply to this email).*", re.S)
#: Commits, people, addresses and emoji: "@ada LGTM :+1: 1f0c9e2" has one word.
_NOT_WORDS = re.compile(r"\b[0-9a-f]{7,64}\b|@[\w-]+|https?://\S+|:[\w+-]+:")
#: Scripts that put no spaces between words have about one word in two characters.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W\d_]+(?:'\w+)?")
_COURTESY = re.compile(
    r"(?:re|ut|t|cr)?ack(?:ed)?|[ls]gtm|ptal|approved?|concept|approach|tested|untested|reviewed"
    r"|review|code|looks?|sounds?|good|great|nice|fine|ok(?:ay)?|correct|thanks?|thx|done|fixed"
    r"|addressed|updated|rebased?|squashed|merged|ping|bump|same|here|agreed?|yes|yep|ready|needs"
    r"|catch|point|work|i|have|me|you|it|this|that|the|a|to|for|and|is|now|too|very|much|lot|please"
)
#: Two words cannot give a reason, in any language. Three can: "No longer needed".
_FEWEST_WORDS = 3
_BOT = re.compile(r"\[bot\]$|[-_](?:ro)?bot$|^(?:project|group)_\d+_bot", re.IGNORECASE)


def description(text: str, *, checklists: bool = True) -> str:
    """Return an issue's or a request's text without the parts of its template that were left as is.

    An issue's checklist is often its acceptance criteria, whereas a request's is a form.
    """
    kept: list[tuple[str, bool]] = []
    for line, is_code in _lines(text):
        if is_code or (line.strip() != _UNANSWERED and (checklists or not _CHECKBOX.match(line))):
            kept.append((line, is_code))
    filled: list[str] = []
    next_level = 1  # Of the heading that follows with nothing in between, or 0 if text follows.
    for line, is_code in reversed(kept):
        heading = None if is_code else _HEADING.match(line)
        if heading and 0 < next_level <= len(heading[1]):
            continue
        filled.append(line)
        if line.strip():
            next_level = len(heading[1]) if heading else 0
    return _joined(filled[::-1])


def reply(text: str) -> str:
    """Return a comment without its quotations of earlier ones, which are notes themselves.

    A quotation that the author introduces, as in "The manual says:", is from elsewhere and stays.
    """
    kept: list[str] = []
    before, quoting, keeps = "", False, False
    for line, is_code in _lines(_MAIL_FOOTER.sub("", text.replace("\r\n", "\n"))):
        if not is_code and line.lstrip().startswith(">"):
            if not quoting:
                keeps = before.endswith(":") or line.lstrip("> ").startswith("[!")
            quoting = True
            if not keeps:
                continue
        elif not is_code and _ATTRIBUTION.fullmatch(line.strip()):
            before = ""
            continue
        elif line.strip():
            before, quoting = line.strip(), False
        kept.append(line)
    return _joined(kept) or _joined([line for line, _ in _lines(text)])


def muting_tags(text: str, *, bot: bool) -> tuple[str, ...]:
    """Return the tag that sinks a comment, if a bot wrote it or it only thanks or approves."""
    if bot:
        return ("bot",)
    words = _WORD.findall(_NOT_WORDS.sub(" ", text).lower())
    is_empty = len(words) < _FEWEST_WORDS or all(map(_COURTESY.fullmatch, words))
    return ("trivial",) if is_empty else ()


def is_bot_name(name: str) -> bool:
    return bool(_BOT.search(name))


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line that a reader sees, and whether it is in a block of code."""
    in_code = False
    for line in _HIDDEN.sub("", text).splitlines():
        is_fence = bool(_FENCE.match(line))
        yield line.rstrip(), in_code or is_fence
        in_code ^= is_fence


def _joined(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()

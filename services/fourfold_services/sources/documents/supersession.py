"""Finds the records that a decision record says it replaces, or is replaced by."""

import re
from collections.abc import Iterator

from fourfold.model.drafts import Citation
from fourfold_services.sources.documents import links, status
from fourfold_services.sources.documents.markup import suffix_of
from fourfold_services.sources.documents.outline import Document

_PHRASE = re.compile(
    rf"\b(?:(?P<replaced>(?:{status.SUPERSEDED}|replaced|obsoleted|made obsolete|deprecated)"
    rf"(?:,? \(?(?:{status.IN_PART})\)?,?)?(?: (?:on|in) [\d./-]+)?[\s_*-]+(?:by|with"
    rf"|in favou?r of)"
    rf"|{status.SUPERSEDED}(?=\W{{1,4}}(?:see\b|\[|adr)))"
    r"|(?P<replaces>super[sc]e+des|super[sc]eding|replaces|obsoletes|deprecates)"
    r"|(?P<amended>(?:amended|extended|updated|clarified|refined|overridden)[\s_*-]+by"
    r"|rejected in favou?r of)"
    r"|(?P<amends>amends|extends|updates|clarifies|refines|overrides))\b",
    re.I,
)
_ADVERBS = rf"(?:(?:{status.IN_PART}|now|also|since|hereby|\w+ly|is|was|are|has|have|been)\W+)*"
#: In the body, a phrase counts only if its subject is this record or is left out, as in a list of
#: links.
_ABOUT_ITSELF = re.compile(
    rf"(?:\b(?:this(?: \w+){{0,2}}?|it)\W+|(?P<bare>\A\W*(?:(?:note|update"
    rf"|warning)\W+)?)){_ADVERBS}\Z",
    re.I,
)
_HYPOTHETICAL = re.compile(
    r"\b(?:not|never|be|would|will|may|might|if|which|that)\W+(?:\w+\W+)?\Z", re.I
)
_PARTIAL = re.compile(rf"\b(?:{status.IN_PART}|sections?|aspects?|only|except)\b", re.I)
_FILLER = re.compile(
    r"\b(?:the|our|an?|and|of|in|from|all|both|earlier|previous|prior|older|old|original|existing"
    r"|adrs?|decisions?|records?|made|taken|recorded|described)\b|\([^()]*\)",
    re.I,
)

_TARGET = re.compile(
    rf"{links.LINK.pattern}|(?P<url>https?://[^\s<>]+)"
    r"|(?<![\w/.-])(?P<slug>[\w./-]+\.(?:mdx?|rst|adoc|txt)\b"
    r"|(?:adr-?)?\d{3,8}(?:-\d\d-\d\d)?-[a-z][\w-]+)"
    r"|\b(?:adr|decision)s?[-_ #:]{0,2}(?P<number>\d{1,6})\b"
    r"|(?<![\w#./-])(?P<bare>\d{1,5})\b(?![./:-]\d)",
    re.I,
)
_NUMBERED = re.compile(
    r"\W*(?:(?:adr|decision)[-_ #:]{0,2}(\d{1,6})\b|(\d{1,4})(?:[.:]\s|\s-|$))", re.I
)
#: What may stand before the first target (a few words), and between two (none but "and").
_LEAD_IN = re.compile(r"[^\w.]*|[^\w.\n]*(?:[a-z'-]+[^\w.\n]+){0,6}(?:[a-z]*\n[ \t>]*)?", re.I)
_SEPARATOR = re.compile(
    r"[*`]*(?: ?\([^()]*\))?(?:(?:,? and|,| &)\s+|[ \t]*\n[ \t]*[-*+] )[*`]*", re.I
)
_QUOTED_WORDS = re.compile(r"`[^`\n ]*+ [^`\n]*+`(?![^\[\n]{0,500}\])|~~.*?~~")


def relations(document: Document) -> list[Citation]:
    """Return a citation for each record that the document replaces, amends, or is replaced or
    amended by.

    A whole supersession has the type `supersedes`. A partial one or an amendment has `relates_to`.
    """
    official = list(document.values_of(status.LABEL))
    labelled = [f"{field.label.capitalize()}: {field.value}" for field in document.front_matter]
    headed = [f"{s.heading}: {s.text.strip()}" for s in document.body if _PHRASE.match(s.label)]
    found: dict[str, Citation] = {}
    for text in (*official, *labelled, *headed, document.prose):
        for citation in _statements(_QUOTED_WORDS.sub("…", text), text in official, document):
            found.setdefault(citation.target, citation)
    return list(found.values())


def _statements(text: str, is_status: bool, document: Document) -> Iterator[Citation]:
    for phrase in _PHRASE.finditer(text):
        before = text[max(0, phrase.start() - links.MAX_QUOTE) : phrase.start()].rpartition("\n")[2]
        if _HYPOTHETICAL.search(before) or not (is_status or _is_about_itself(before, phrase[0])):
            continue
        targets = list(_targets(text, phrase.end(), document))
        if not targets:
            continue
        end = targets[-1][1]
        whole = _is_whole(
            phrase, before, text[phrase.end() : end], text[end : end + links.MAX_QUOTE]
        )
        for target, _ in targets:
            yield Citation(
                target=target,
                type="supersedes" if whole else "relates_to",
                inbound=bool(phrase["replaced"] or phrase["amended"]),
                quote=links.quote_around(text, phrase.start(), end),
            )


def _is_whole(phrase: re.Match[str], before: str, mentions: str, after: str) -> bool:
    """Whether the whole record is replaced. Replacing "the cron job of ADR-2" does not replace
    ADR-2.
    """
    subject = re.split(r"[.;]\s", before)[-1]
    next_words = re.split(r"[.;\n]", after)[0].split()[:3]
    others = _TARGET.sub(" ", mentions)
    if _PARTIAL.search(" ".join([subject, phrase[0], others, *next_words])):
        return False
    names_the_record = not re.search(r"\w", _FILLER.sub("", others))
    return bool(phrase["replaced"] or (phrase["replaces"] and names_the_record))


def _is_about_itself(before: str, phrase: str) -> bool:
    subject = _ABOUT_ITSELF.search(before)
    # A line that starts in lower case carries on a sentence, whose subject may be anything.
    carries_on = (before + phrase).lstrip()[0].islower() and phrase[-1:] != ":"
    return subject is not None and not (subject["bare"] is not None and carries_on)


def _targets(text: str, start: int, document: Document) -> Iterator[tuple[str, int]]:
    """Yield the records that are named right after a phrase, each with the position where its
    mention ends.
    """
    allowed = _LEAD_IN
    for mention in _TARGET.finditer(text, start, start + 4 * links.MAX_QUOTE):
        gap = text[start : mention.start()]
        # A bare number names a record only where nothing else could be meant.
        is_quantity = mention["bare"] and (
            (allowed is _LEAD_IN and re.search(r"\w", gap))
            or (mention["bare"][0] != "0" and re.match(r" (?!and\b)[a-z]", text[mention.end() :]))
        )
        if not allowed.fullmatch(gap) or is_quantity or re.search(r"\b(?:none|n/a)\b", gap, re.I):
            return
        if target := _target(mention, document):
            yield target, mention.end()
        allowed, start = _SEPARATOR, mention.end()


def _target(mention: re.Match[str], document: Document) -> str | None:
    path = document.file.path
    if number := mention["number"] or mention["bare"]:
        return f"ADR-{int(number)}"
    if slug := mention["slug"]:
        from_root = slug.startswith(f"{path.parts[0]}/")
        return links.resolve(f"/{slug}" if from_root else slug, path)
    address = mention["url"] or links.address_of(mention, document)
    if resolved := links.resolve(address, path):
        return resolved if suffix_of(type(path)(resolved)) else None
    # A link to the same folder by way of the forge's web site.
    if sibling := re.search(rf"/blob/[^/]+/({re.escape(str(path.parent))}/[^/#?]+\w)", address):
        return links.resolve(f"/{sibling[1]}", path)
    numbered = _NUMBERED.match(mention["words"] or "")
    is_local = not address.startswith("http") or (
        numbered and numbered[1] and "/blob/" not in address
    )
    return f"ADR-{int(numbered[1] or numbered[2])}" if numbered and is_local else None

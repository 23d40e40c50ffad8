"""Answers "what changed in 2.3?", "when did this ship?" and questions about the last deploy."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from fourfold.model.records import Note
from fourfold.model.releases import parse_release_name, release_tag
from fourfold.model.replies import Answer, Brief
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval import release_notes
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.query import QueryContext
from fourfold.retrieval.question import event_in
from fourfold.stores.records import Filter
from fourfold.text.words import terms

_VERSION = r"(?:the )?(?:version |release |tag )?(?P<version>[^\s?]*\d[^\s?]*?)(?: release)?"
_CONTENTS = tuple(
    re.compile(rf"{words}[?.]*", re.IGNORECASE)
    for words in (
        r"what(?:['\u2019]s| is| was| has| did)?(?: we)?(?: changed?| new| ship(?:ped)?| went"
        rf"| released| included| added| fixed| landed)? (?:in|into|with) (?:[\w-]+ )??{_VERSION}",
        rf"(?:release notes|changelog|changes) (?:for|of|in) {_VERSION}",
        rf"when (?:was|did) (?:we )?(?:release |ship )?{_VERSION}"
        r"(?: released| tagged| ship| come out)?",
    )
)
_OWN_VERSION = re.compile(
    r"\b(?:in|into|with|for|of|was|did|version|release|tag) v?\d+\.\d", re.IGNORECASE
)
_SHIPS = r"(?:first )?(?:ship(?:ped)?|released?|deployed|go (?:live|out)|reach production)"
_WHEN = tuple(
    re.compile(rf"{words}[?.]*", re.IGNORECASE)
    for words in (
        r"when did we (?:first )?(?:ship|release|deploy) (?P<what>.+?)",
        rf"(?:when (?:did|was|were)|has|was|did) (?P<what>.+?)(?: get| been)? {_SHIPS}(?: yet)?",
        r"(?:in |since )?(?:which|what) (?:release|version|tag) (?:first )?(?:has|had|contains"
        r"|includes?|shipped|added|introduced|fixed|removed|is|was|were|did) (?P<what>.+?)"
        rf"(?: (?:{_SHIPS}|added|introduced|fixed|removed|land))?(?: in)?",
    )
)
#: "Why do we need the latest release of X?" is not about this project's last release.
_ABOUT_ANOTHER = re.compile(r"^\W*(?:why|how)\b|\b(?:release|deploy\w*) of (?!ours\b)", re.I)
_FAILED = re.compile(r"\b(?:br[eo]a?k\w*|wrong|fail\w*|outages?|incidents?|caus\w+)\b", re.I)
_WHAT_CHANGED = re.compile(
    r"^\W*(?:what\b.*\b(?:changed?|new|in|into|with)|release notes|changelog|changes)\b", re.I
)
_NO_DEPLOY = (
    "No deploy or release is known. `fourfold ingest` reads tags as releases, and merges as "
    "deploys if the setting `merges_deploy_to` names an environment."
)
#: These say what is asked about a deploy, and not which of its commits are meant.
_QUESTION_WORDS = "change new ship release deploy last latest broke fix add include note version"
#: How many of the changes that match a description are dated.
_DATED = 3
#: As much of a changelog's entry as one quote holds.
_OPENING = 560
#: A word of the changelog counts a tenth of one that was asked for.
_IN_CHANGELOG = 0.1
_LONGEST_QUESTION = 300


Ask = Callable[[str | None, str | None], Answer]
"""Answers a question, or starts from a note, in the usual way."""


@dataclass(frozen=True)
class ReleaseQuestion:
    context: QueryContext
    text: str
    start: str | None
    limit: int
    domains: Collection[DomainName]
    ask: Ask

    def answer(self) -> Answer | None:
        """Return the answer, or None if the question is about something else."""
        if self.start:
            return self._when_shipped()
        return self._contents() or self._when_shipped() or self._last_deploy()

    def _match(self, patterns: Sequence[re.Pattern[str]]) -> re.Match[str] | None:
        text = " ".join(self.text.split())[:_LONGEST_QUESTION]
        return next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)

    def _contents(self) -> Answer | None:
        """Answer "what changed in 2.3?"."""
        name = (match := self._match(_CONTENTS)) and parse_release_name(match["version"])
        releases = release_notes.releases_named(self.context, name) if name else []
        if not releases:
            known = name and release_notes.last_deploy(self.context, "", release=True)
            # A year, or another product's version, is answered in the usual way.
            if match and known and _OWN_VERSION.search(self.text):
                notice = (
                    f"No release {match['version']} is known. The last is {release_tag(known)}."
                )
                return Answer(notes=(), notices=(notice,))
            return None
        first, *others = releases
        notices = [f"{release_tag(first)} was released on {first.at:%Y-%m-%d}."]
        if others:
            notices.append(f"Later releases of it: {', '.join(map(release_tag, others[:12]))}.")
        return self._answer(self._describe(first), notices)

    def _when_shipped(self) -> Answer | None:
        """Answer "when did this ship?"."""
        if not (match := self._match(_WHEN)) or event_in(self.text):
            return None
        context, view = self.context, self.context.view
        if not (last := release_notes.last_deploy(context, "", release=True)):
            return None
        what = None if self.start else re.sub(r"^(?:commit|pr|pull request) ", "", match["what"])
        found = self.ask(what, self.start)
        notes = view.notes(one.id for one in found.notes)
        is_named = self.start or (what and " " not in what and re.search(r"\d", what))
        shown, notices = list[Brief](), list[str]()
        for one in found.notes:
            note = notes[one.id]
            deploys = self._deploys(note, one)
            # After the best match, a change is dated only if its title has what was asked for.
            if deploys is None or (shown and not set(terms(what or "")) <= set(terms(one.title))):
                continue
            shown += [*map(brief, deploys[:1]), one]
            notices.append(_shipping_notice(note, deploys, last))
            if is_named or len(notices) == _DATED:
                break
        if not shown:
            return found
        # A changelog is linked to every release, which says nothing of the entry that is shown.
        answer = self._answer(shown, notices)
        return answer.but(links=tuple(k for k in answer.links if k.type == "deployed_in"))

    def _deploys(self, note: Note, quoted: Brief) -> list[Note] | None:
        """Return the deploys that shipped what a note says, or None if it is no change."""
        if note.kind in ("commit", "pull_request"):
            return release_notes.deploys_of(self.context.view, note)
        is_entry = release_notes.is_changelog(note)
        name = release_notes.version_above(note, quoted.passage) if is_entry else None
        return (name and release_notes.releases_named(self.context, name)[:1]) or None

    def _last_deploy(self) -> Answer | None:
        event = event_in(self.text)
        if not event or event.kind != "deploy" or event.side or _ABOUT_ANOTHER.search(self.text):
            return None
        context, view = self.context, self.context.view
        is_release = "release" in self.text.lower()
        if not (deploy := release_notes.last_deploy(context, event.which, release=is_release)):
            return Answer(notes=(), notices=(_NO_DEPLOY,))
        since = Filter("infrastructure", ("incident",), deploy.at)
        later = [*view.notes(view.newest(since, self.limit)).values()]
        asks_failure = bool(_FAILED.search(self.text))
        notices = [f"No incident is known since {deploy.name}."] * (asks_failure and not later)
        if release_tag(deploy) and not is_release:
            notices.append("No deploy is known, so this is the last release.")
        if deploy.source == "git":
            head, *shipped = self._describe(deploy)
            return self._answer([head, *map(brief, later * asks_failure), *shipped], notices)
        found = self.ask(self.text, None)
        linked = {link.other(deploy.id) for link in view.links([deploy.id])}
        kept = [
            note
            for note in found.notes
            if note.kind != "incident" or note.at >= deploy.at or note.id in linked
        ]
        ids = {note.id for note in kept}
        return found.but(
            notes=tuple(kept),
            links=tuple(link for link in found.links if link.ends <= ids),
            notices=(*found.notices, *notices),
        )

    def _describe(self, deploy: Note) -> list[Brief]:
        """Return a deploy, its entry in the changelog, and its most telling commits.

        The entry is first if the question is what changed.
        """
        view, shown = self.context.view, [brief(deploy)]
        weights: dict[str, float] = {}
        if entry := release_notes.changelog_entry(view, deploy):
            changelog, text = entry
            # An entry opens with what matters most, and its commits are those worth showing.
            opening = text if len(text) <= _OPENING else text[:_OPENING].rpartition("\n")[0]
            leads = text and _WHAT_CHANGED.match(self.text) and not _FAILED.search(self.text)
            shown.insert(0 if leads else 1, brief(changelog, {}, opening or text))
            weights = dict.fromkeys(terms(text), _IN_CHANGELOG)
        asked = set(terms(self.text)) - set(terms(f"{_QUESTION_WORDS} {deploy.title}"))
        commits = release_notes.shipped_in(view, deploy, weights | dict.fromkeys(asked, 1))
        return shown + [brief(commit) for commit in commits[: self.limit]]

    def _answer(self, briefs: Sequence[Brief], notices: Sequence[str]) -> Answer:
        wanted = {one.id: one for one in briefs if one.domain in self.domains}
        notes = tuple(wanted.values())[: self.limit]
        ids, view = {note.id for note in notes}, self.context.view
        between = {k.key: k for k in view.cached_links(ids) if k.ends <= ids}.values()
        links = view.visible(k for k in between if k.state != "rejected")
        return Answer(notes=notes, links=tuple(links), notices=(*notices, *self.context.notices))


def _shipping_notice(change: Note, deploys: Sequence[Note], last: Note) -> str:
    what = f"This entry of {change.path}" if change.path else change.name
    if not deploys:
        return f"{what} is in no known release or deploy. The last is {_dated(last)}."
    releases = [note for note in deploys if release_tag(note)]
    firsts = [*releases[:1], *[note for note in deploys if note not in releases][:1]]
    return f"{what} shipped in {' and in '.join(map(_dated, firsts))}."


def _dated(deploy: Note) -> str:
    return f"{release_tag(deploy) or deploy.name} ({deploy.at:%Y-%m-%d})"

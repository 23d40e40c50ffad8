"""Looks up releases and deploys, what they shipped, and their entries in a changelog."""

from collections.abc import Mapping

from fourfold.graph.view import View
from fourfold.model.records import Link, Note
from fourfold.model.releases import RELEASE, ReleaseName, parse_release_name, release_tag
from fourfold.retrieval.query import QueryContext
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.keys import attribute_key
from fourfold.stores.records import Filter
from fourfold.text.changelogs import changelog_entries
from fourfold.text.reasons import reason_strength
from fourfold.text.words import terms

#: How many of the newest deploys are read to find the last one, and how many releases of one minor
#: version.
_NEWEST, _OF_ONE_VERSION = 50, 400
#: How many of a deploy's commits are read to choose the few that are shown.
_COMMITS_READ = 400


def name_of(release: Note) -> ReleaseName | None:
    return parse_release_name(release_tag(release))


def last_deploy(context: QueryContext, which: str, *, release: bool) -> Note | None:
    """Return the newest deploy, or the newest release, of those that best fit some words.

    Each stands in for the other if the project has only one sort. Production comes first.
    """
    view = context.view
    key = attribute_key("tag", RELEASE)
    ids = view.newest(Filter("infrastructure", ("deploy",)), _NEWEST)
    notes = [
        n
        for n in view.notes([*ids, *view.lookup([key], _NEWEST).get(key, [])]).values()
        if n.current
    ]
    asked = set(terms(which))

    def fit(note: Note) -> tuple[object, ...]:
        return (
            len(asked & set(terms(f"{note.title} {note.context} {note.strings('outcome')}"))),
            bool(release_tag(note)) == release,
            "non-production" not in note.tags,
            note.repo == context.repo,
            note.at,
            len(note.strings("commits")),
        )

    return max(notes, key=fit, default=None)


def releases_named(context: QueryContext, name: ReleaseName) -> list[Note]:
    """Return the releases of a version, the exact one first. 2.3 also means 2.3.1."""
    key = attribute_key("tag", name.minor_tag)
    found = context.view.notes(context.view.lookup([key], _OF_ONE_VERSION).get(key, [])).values()
    named = [(note, own) for note in found if note.current and (own := name_of(note))]
    named = [(n, own) for n, own in named if own.series.endswith(name.series)]
    named = [(n, own) for n, own in named if n.repo == context.repo] or named
    series = min((own.series for _, own in named), key=len, default="")
    named = sorted((p for p in named if p[1].series == series), key=lambda pair: pair[0].at)
    exact = [note for note, own in named if own.version == name.version]
    is_minor = len(name.numbers) == 2 and not name.rest
    later = [n for n, own in named if is_minor and not own.is_early and n not in exact]
    return exact + later


def shipped_in(view: View, deploy: Note, weights: Mapping[str, float]) -> list[Note]:
    """Return a deploy's commits: first those that fit a question, then those that explain most."""
    links = [link for link in view.cached_links([deploy.id]) if _is_shipment(link)]
    order = {sha: place for place, sha in enumerate(deploy.strings("commits"))}
    commits = view.notes(link.source for link in links[:_COMMITS_READ]).values()
    titles = {commit.title: commit for commit in sorted(commits, key=lambda c: len(c.content))}

    def worth(commit: Note) -> tuple[object, ...]:
        fit = sum(weights.get(term, 0) for term in set(terms(commit.title)))
        is_own = not commit.attributes.get("merge")
        return (
            MUTED_TAGS.isdisjoint(commit.tags),
            round(fit + 0.3 * reason_strength(commit.content) + 0.1 * is_own, 2),
            -order.get((commit.ref or "")[:12], 0),
        )

    return sorted(titles.values(), key=worth, reverse=True)


def deploys_of(view: View, change: Note) -> list[Note]:
    """Return the deploys that first shipped a commit or a request: production's first, by date."""
    ids = [change.id]
    if change.kind == "pull_request":
        linked = view.notes(link.other(change.id) for link in view.links(ids)).values()
        number = (change.ref or "").removeprefix("#")
        ids = [note.id for note in linked if number in note.strings("pull_request")]
    targets = [link.target for link in view.links(ids) if _is_shipment(link)]
    found = [note for note in view.notes(targets).values() if note.current]
    return sorted(found, key=lambda note: ("non-production" in note.tags, note.at, note.id))


def _is_shipment(link: Link) -> bool:
    return link.type == "deployed_in" and link.state == "accepted"


def changelog_entry(view: View, release: Note) -> tuple[Note, str] | None:
    """Return the changelog that a release is linked to, and its text about that release."""
    links = view.visible(k for k in view.cached_links([release.id]) if k.type == "relates_to")
    linked = view.notes(k.target for k in links if k.state == "accepted").values()
    changelog, name = next(filter(is_changelog, linked), None), name_of(release)
    if not (changelog and name):
        return None
    for entry in changelog_entries(changelog.content):
        if (own := parse_release_name(entry.version)) and own.version == name.version:
            return changelog, changelog.content[entry.start : entry.end].strip()
    return changelog, ""


def is_changelog(note: Note) -> bool:
    return note.attributes.get("genre") == "changelog"


def version_above(changelog: Note, passage: str) -> ReleaseName | None:
    """Return the version whose entry in a changelog holds a quoted passage."""
    wanted = terms(passage)[:8]
    for entry in changelog_entries(changelog.content) if wanted else ():
        if " ".join(wanted) in " ".join(terms(changelog.content[entry.start : entry.end])):
            return parse_release_name(entry.version)
    return None

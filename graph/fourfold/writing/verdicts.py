"""Applies the verdicts of agents and people.

A verdict outranks the local and LLM judges, which never undo it.
"""

from collections.abc import Sequence
from functools import partial

from fourfold.errors import InputError
from fourfold.graph.note_names import resolve
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.linking.judges import tuning
from fourfold.model.drafts import MAX_LINE
from fourfold.model.identity import digest
from fourfold.model.records import Finding, Link, Note, Revision
from fourfold.model.verdicts import Choice, Given
from fourfold.model.vocabulary import LinkType
from fourfold.rules import closing, subjects
from fourfold.rules.revisions import revision_id
from fourfold.schema import link_building
from fourfold.schema.triggers import is_valid_evidence, may_supersede
from fourfold.text.secrets import mask
from fourfold.text.words import replace_surrogates
from fourfold.writing import staleness
from fourfold.writing.record_names import only_match
from fourfold.writing.retracting import Retraction
from fourfold.writing.verdict_commits import Outcome, VerdictWriter
from fourfold.writing.verdict_history import STATES, Ruled


def give(writer: VerdictWriter, choices: Sequence[Choice]) -> Given:
    """Apply choices on links and findings as one verdict. The records that they name come first."""
    done = writer.commit(*(partial(_apply, writer, choice) for choice in choices))
    changed = writer.visible(done.changed)
    settled = [finding for finding in done.results if isinstance(finding, Finding)]
    findings = {finding.id: finding for finding in settled}
    # The consequences may have changed a finding again, as when one is reopened without a cause.
    findings |= {finding.id: finding for finding in changed.findings}
    return Given(
        verdict=done.verdict,
        links=tuple(link for link in done.results if isinstance(link, Link)),
        revisions=changed.revisions,
        findings=tuple(findings.values()),
    )


def revise(writer: VerdictWriter, name: str, context: str, evidence: Sequence[str]) -> Revision:
    context = _clean_line("context", context)
    if not context:
        raise InputError("context: must not be blank")

    def rule(work: UnitOfWork, view: View) -> Outcome[Revision]:
        note, *cited = (resolve(view, n, writer.repo) for n in (name, *evidence))
        if not all(map(is_valid_evidence, cited)):
            raise InputError("evidence: a private note, or work on a branch, revises nothing")
        id = digest("revision", note.id, context)
        known = next((r for r in work.revisions(note.id) if r.id == id and not r.undone), None)
        revision = known or Revision(
            id=id,
            note=note.id,
            evidence=tuple(other.id for other in cited),
            trigger="verdict",
            judge=writer.by,
            at=max(writer.now, *(other.at for other in (note, *cited))),
            context=context,
        )
        work.put_revision(revision)
        shown = revision.but(evidence=tuple(view.notes(revision.evidence)))
        return Outcome(shown, [], Ruled.of_revision("revise", revision))

    return writer.commit(rule).results[0]


def resolve_blocker(writer: VerdictWriter, name: str, evidence: str | None) -> Revision:
    def rule(work: UnitOfWork, view: View) -> Outcome[Revision]:
        blocker = resolve(view, name, writer.repo)
        cause = resolve(view, evidence, writer.repo) if evidence else None
        if blocker.kind != "blocker":
            raise InputError(f"{blocker.name} is a {blocker.kind}, not a blocker")
        if cause and not closing.may_end(cause, blocker):
            raise InputError("evidence: a private note, or work on a branch, revises nothing")
        id = revision_id(blocker.id, cause.id if cause else "")
        known = next((r for r in closing.supersessions_of(work, blocker.id) if r.id == id), None)
        revision = known or closing.end_note(work, blocker, cause, writer.by, writer.now)
        return Outcome(revision, [], Ruled.of_revision("resolve", revision))

    return writer.commit(rule).results[0]


def _apply(
    writer: VerdictWriter, choice: Choice, work: UnitOfWork, view: View
) -> Outcome[Link | Finding]:
    rule = _rule_on_link if choice.action in ("accept", "reject") else _settle
    return rule(writer, choice, work, view)


def _rule_on_link(
    writer: VerdictWriter, choice: Choice, work: UnitOfWork, view: View
) -> Outcome[Link | Finding]:
    accept, type, by = choice.action == "accept", choice.type, writer.by
    reason = _clean_line("reason", choice.reason)
    a, b = (resolve(view, name, writer.repo) for name in (choice.source, choice.target))
    if a.id == b.id:
        raise InputError("source and target are the same note")
    if choice.seen:
        staleness.check_pair(UnitOfWork(view), a, b, type, choice.seen)
    stored = work.between(a.id, b.id)
    known = view.visible(stored) if view.scope.partial else stored
    ends = _link_ends(a, b, type, known)
    same = next((k for k in known if k.key == (ends[0].id, ends[1].id, ends[2])), None)
    said = reason or (same.reason if same else f"stated by the {by}")
    link = link_building.make_link(
        ends, said, by, float(accept), "accepted" if accept else "rejected"
    )
    if same:  # Keep the link's start date, even if its notes have been edited since.
        link = link.but(since=same.since)
    for old in known:
        if not (a.private or b.private):
            tuning.record_verdict(work, old, accept, type)
        if not accept and type is None:
            work.put_link(old.but(state="rejected", confidence=0.0, origin=by))
        elif accept and (old.type == "conflicts_with") == (link.type == "conflicts_with"):
            work.drop_link(old)
    work.put_link(link)
    if "subject" in (a.kind, b.kind):
        subjects.link_mentions(work, [a.id, b.id])
    ruled = Ruled(action=choice.action, on="pair", notes=link.key[:2], type=link.type)
    return Outcome(link, [a.id, b.id], ruled)


def _settle(
    writer: VerdictWriter, choice: Choice, work: UnitOfWork, view: View
) -> Outcome[Link | Finding]:
    found, state = only_match("finding", choice.id, view.findings(None)), STATES[choice.action]
    if choice.seen:
        staleness.check_finding(UnitOfWork(view), found, choice.seen)
    notes, taken_back = (found.note, *found.against), False
    # Reopening takes back the verdicts that settled the finding, and so restores its links.
    while state == "open" != found.state and Retraction(work).retract_finding(found):
        found, taken_back = only_match("finding", found.id, work.findings([found.note])), True
    if found.state != state or (state != "open" and found.origin != writer.by):
        until = None if state == "open" else max(writer.now, found.since)
        found = found.but(state=state, origin=writer.by, until=until)
        work.put_finding(found)
    ruled = Ruled(action=choice.action, on="finding", notes=notes, record=found.id, type=found.type)
    return Outcome(found, [found.note], None if taken_back else ruled)


def _link_ends(
    a: Note, b: Note, type: LinkType | None, known: list[Link]
) -> tuple[Note, Note, LinkType]:
    """Return the source, target and type of a link between two notes.

    They may be given in either order, except for types where only the order says which replaces
    which.
    """
    if (a.kind == "subject") != (b.kind == "subject"):
        return (b, a, "relates_to") if a.kind == "subject" else (a, b, "relates_to")
    if type == "supersedes" and not may_supersede(a, b):
        raise InputError("type: a note supersedes only one of its own domain")
    if type == "conflicts_with" and b.kind == "requirement" != a.kind:
        return b, a, type
    if type in ("supersedes", "consolidated_from"):
        return a, b, type
    for link in sorted(known, key=lambda link: link.type == "conflicts_with"):
        if type in (None, link.type):
            return (a, b, link.type) if link.source == a.id else (b, a, link.type)
    usual = link_building.default_link_ends(a, b, stated=True)
    return usual if type in (None, usual[2]) else (a, b, type or usual[2])


def _clean_line(name: str, text: str) -> str:
    if len(text) > MAX_LINE:
        raise InputError(f"{name}: at most {MAX_LINE:,} characters")
    return " ".join(mask(replace_surrogates(text)).split())

"""Merges an incident's steps into one note, in whatever order they arrive and however often."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from typing import get_args

from pydantic import JsonValue

from fourfold.graph.view import View
from fourfold.model.deliveries import is_reported
from fourfold.model.drafts import Draft
from fourfold.model.records import Version
from fourfold.model.timeline import TIMELINE, IncidentStep, StepKind, steps_of
from fourfold.schema.keys import attribute_key
from fourfold.writing.validation import ValidDraft, validate_draft

#: An alert that fires again within this time is flapping, and belongs to the same incident.
_FLAP_WINDOW = timedelta(hours=2)
#: A firing is compared with this many of its alert's newest incidents.
_RECENT_INCIDENTS = 30
#: For each kind of step, this many of the first and this many of the last are kept.
_STEPS_KEPT = {"triggered": 5, "updated": 5, "resolved": 5, "note": 50}
_ORDER = get_args(StepKind)


def assign_to_incidents(view: View, batch: Sequence[ValidDraft]) -> list[ValidDraft]:
    """Give each step in a batch the `ref` of the incident that it belongs to.

    The steps of one alert share a `thread`, and their `ref` includes the day. When an alert flaps
    across midnight, its later steps take the `ref` of the existing incident.
    """
    threads = {_thread(valid) for valid in batch} - {""}
    found = view.lookup([attribute_key("thread", t) for t in threads], _RECENT_INCIDENTS)
    view.notes(id for ids in found.values() for id in ids)
    known: dict[str, dict[str | None, list[IncidentStep]]] = defaultdict(lambda: defaultdict(list))
    for thread in threads:
        for note in view.notes(found.get(attribute_key("thread", thread), [])).values():
            known[thread][note.ref] += steps_of(note)
    result = [valid for valid in batch if not _thread(valid)]
    for valid in sorted(filter(_thread, batch), key=lambda a: steps_of(a.draft)[0].began):
        draft, incidents = valid.draft, known[_thread(valid)]
        near = (
            ref for ref, steps in incidents.items() if _is_same_incident(steps, steps_of(draft))
        )
        ref = draft.ref if draft.ref in incidents else next(near, draft.ref)
        incidents[ref] += steps_of(draft)
        result.append(
            valid if ref == draft.ref else validate_draft(draft.model_copy(update={"ref": ref}))
        )
    return result


def merge(draft: Draft, latest: Version | None) -> Draft:
    steps = _distinct_steps([*steps_of(draft), *(_steps_so_far(latest) if latest else ())])
    # Later steps take precedence, except for resolutions: "back below the threshold" does not say
    # what the incident was.
    by_precedence = steps[::-1]
    by_precedence.sort(key=lambda step: step.event == "resolved")
    facts = {
        name: next(filter(None, (getattr(step, name) for step in by_precedence)), "")
        for name in ("service", "environment", "severity")
    }
    naming = sorted(by_precedence, key=lambda step: step.event == "note")
    title = next(filter(None, (step.title for step in naming)), draft.ref or "Incident")
    described = (step.text for step in steps if step.event != "note")
    last = next((step for step in reversed(steps) if step.event in ("triggered", "resolved")), None)
    attributes: dict[str, JsonValue] = {
        **(latest.attributes if latest else {}),
        **draft.attributes,
        **{name: value for name, value in facts.items() if value},
        "state": "resolved" if last and last.event == "resolved" else "open",
        TIMELINE: [step.stored for step in steps],
    }
    return draft.model_copy(
        update={
            "title": title,
            "content": _render_content(title, next(described, ""), steps),
            "at": min(step.began for step in steps),
            "changed": steps[-1].at,
            "attributes": attributes,
            "url": max(draft.url or "", (latest and latest.url) or "") or None,
            "repo": max(draft.repo or "", (latest and latest.repo) or "") or None,
        }
    )


def _thread(valid: ValidDraft) -> str:
    draft = valid.draft
    is_step = valid.kind == "incident" and is_reported(draft) and steps_of(draft)
    return str(draft.attributes.get("thread") or "") if is_step else ""


def _is_same_incident(ours: Sequence[IncidentStep], theirs: Sequence[IncidentStep]) -> bool:
    if not ours:
        return False
    start = max(min(step.began for step in steps) for steps in (ours, theirs))
    return start - min(max(step.at for step in steps) for steps in (ours, theirs)) <= _FLAP_WINDOW


def _steps_so_far(latest: Version) -> list[IncidentStep]:
    """Return a note's steps. A note that a person wrote has none, so its text becomes the first."""
    written = IncidentStep(at=latest.at, event="triggered", title=latest.title, text=latest.content)
    return steps_of(latest) or [written]


def _distinct_steps(steps: Sequence[IncidentStep]) -> list[IncidentStep]:
    """Sort the steps and drop repeats.

    A firing alert is sent again and again with its latest figure, which counts as one step.
    """
    ordered = sorted(
        steps, key=lambda s: (s.at, _ORDER.index(s.event), len(s.text), s.model_dump_json())
    )
    single = [*{(s.at, s.event, s.text if s.event == "note" else ""): s for s in ordered}.values()]
    dropped = {
        step
        for event, kept in _STEPS_KEPT.items()
        for step in [step for step in single if step.event == event][kept:-kept]
    }
    return [step for step in single if step not in dropped]


def _render_content(title: str, description: str, steps: Sequence[IncidentStep]) -> str:
    """Write an incident's text: its description, then a timeline.

    The timeline omits the first firing, which is the note's own date, and any text that has already
    appeared.
    """
    lines, said = [], {title, description}
    for index, step in enumerate(steps):
        text = "" if step.text in said else step.text
        said.add(text)
        if text or (index and step.event != "updated") or step.event == "resolved":
            when = f"{step.at:%Y-%m-%d %H:%M} UTC"
            lines.append(f"- {when}, {step.event}" + (f": {text}" if text else "."))
    return "\n\n".join(filter(None, [description or title, "\n".join(lines)]))

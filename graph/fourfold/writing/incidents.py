"""One incident from its steps, in whatever order they come, and however often."""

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

#: An alert that fires again within this time never really went away.
_FLAP = timedelta(hours=2)
#: The newest incidents of one alert that a firing may belong to.
_EPISODES = 30
#: Of a long run of steps of one kind, so many are kept from its start, and as many from its end.
_KEPT = {"triggered": 5, "updated": 5, "resolved": 5, "note": 50}
_ORDER = get_args(StepKind)


def joined(view: View, batch: Sequence[ValidDraft]) -> list[ValidDraft]:
    """The steps of one alert share a `thread`, and are named for their day. Those that flap
    across midnight take the name of the incident that is already there."""
    threads = {_thread(admitted) for admitted in batch} - {""}
    found = view.lookup([attribute_key("thread", t) for t in threads], _EPISODES)
    view.notes(id for ids in found.values() for id in ids)
    known: dict[str, dict[str | None, list[IncidentStep]]] = defaultdict(lambda: defaultdict(list))
    for thread in threads:
        for note in view.notes(found.get(attribute_key("thread", thread), [])).values():
            known[thread][note.ref] += steps_of(note)
    result = [admitted for admitted in batch if not _thread(admitted)]
    for admitted in sorted(filter(_thread, batch), key=lambda a: steps_of(a.draft)[0].began):
        draft, episodes = admitted.draft, known[_thread(admitted)]
        near = (ref for ref, steps in episodes.items() if _adjoin(steps, steps_of(draft)))
        ref = draft.ref if draft.ref in episodes else next(near, draft.ref)
        episodes[ref] += steps_of(draft)
        result.append(
            admitted if ref == draft.ref else validate_draft(draft.model_copy(update={"ref": ref}))
        )
    return result


def merged(draft: Draft, latest: Version | None) -> Draft:
    steps = _distinct([*steps_of(draft), *(_steps_so_far(latest) if latest else ())])
    # The latest word counts, but "back below the threshold" does not say what the incident was.
    telling = steps[::-1]
    telling.sort(key=lambda step: step.event == "resolved")
    facts = {
        name: next(filter(None, (getattr(step, name) for step in telling)), "")
        for name in ("service", "environment", "severity")
    }
    naming = sorted(telling, key=lambda step: step.event == "note")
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
            "content": _told(title, next(described, ""), steps),
            "at": min(step.began for step in steps),
            "changed": steps[-1].at,
            "attributes": attributes,
            "url": max(draft.url or "", (latest and latest.url) or "") or None,
            "repo": max(draft.repo or "", (latest and latest.repo) or "") or None,
        }
    )


def _thread(admitted: ValidDraft) -> str:
    draft = admitted.draft
    is_step = admitted.kind == "incident" and is_reported(draft) and steps_of(draft)
    return str(draft.attributes.get("thread") or "") if is_step else ""


def _adjoin(ours: Sequence[IncidentStep], theirs: Sequence[IncidentStep]) -> bool:
    if not ours:
        return False
    start = max(min(step.began for step in steps) for steps in (ours, theirs))
    return start - min(max(step.at for step in steps) for steps in (ours, theirs)) <= _FLAP


def _steps_so_far(latest: Version) -> list[IncidentStep]:
    """What a person wrote under the same name is not lost."""
    written = IncidentStep(at=latest.at, event="triggered", title=latest.title, text=latest.content)
    return steps_of(latest) or [written]


def _distinct(steps: Sequence[IncidentStep]) -> list[IncidentStep]:
    """A firing alert is sent again and again with its latest figure: that is one step."""
    ordered = sorted(
        steps, key=lambda s: (s.at, _ORDER.index(s.event), len(s.text), s.model_dump_json())
    )
    single = [*{(s.at, s.event, s.text if s.event == "note" else ""): s for s in ordered}.values()]
    dropped = {
        step
        for event, kept in _KEPT.items()
        for step in [step for step in single if step.event == event][kept:-kept]
    }
    return [step for step in single if step not in dropped]


def _told(title: str, description: str, steps: Sequence[IncidentStep]) -> str:
    """The first firing is the note's own date, and words that were said are not said again."""
    lines, said = [], {title, description}
    for place, step in enumerate(steps):
        text = "" if step.text in said else step.text
        said.add(text)
        if text or (place and step.event != "updated") or step.event == "resolved":
            when = f"{step.at:%Y-%m-%d %H:%M} UTC"
            lines.append(f"- {when}, {step.event}" + (f": {text}" if text else "."))
    return "\n\n".join(filter(None, [description or title, "\n".join(lines)]))

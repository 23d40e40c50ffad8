"""Says in a few words what a commit did to a line."""

from collections.abc import Sequence

from fourfold.text.pieces import clip
from fourfold_services.format.wording import count
from fourfold_services.lines.places import Place
from fourfold_services.lines.tokens import tokens_of
from fourfold_services.lines.tracing import Step
from fourfold_services.runtime.secret_files import masked_file_text

_LINE_CHARACTERS = 70


def what_it_did(steps: Sequence[Step], place: Place, may_show_code: bool) -> str:
    step, sha = steps[0], steps[0].commit.sha[:7]
    where = "" if step.patch.path == place.path else f" (at the time in {step.patch.path})"
    if place.lines[0] != place.lines[1]:
        verb = "changed" if any(one.before for one in steps) else "wrote"
        return f"{sha} {verb} {count(len(steps), 'line')} of {place.name}{where}"
    name = f"the original of {place.name}" if step.is_of_original else place.name
    if step.before is None:
        return f"{sha} wrote {name}{where}"
    if not (may_show_code and _has_no_secret(step, place)):
        return f"{sha} changed {name}{where}"
    old, new = (clip(text.strip(), _LINE_CHARACTERS) for text in (step.before, step.text))
    return f"{sha} changed {name}{where} from `{old}` to `{new}`"


def _has_no_secret(step: Step, place: Place) -> bool:
    """A line can be a secret by what stands around it, so the file's own outline decides too."""
    line = place.lines[0]
    shown = place.outline.shown(line) if place.outline else ""
    both = f"{step.before}\n{step.text}"
    is_shown = tokens_of(shown) == tokens_of(place.text[line - 1])
    return is_shown and masked_file_text(step.patch.path or "", both) == both

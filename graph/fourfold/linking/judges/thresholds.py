"""The probabilities at which a link is proposed or accepted."""

from pydantic import BaseModel

from fourfold.graph.view import View

STATE = "thresholds"


class Thresholds(BaseModel):
    #: The weights are calibrated, so a link is accepted when it is likelier than not.
    accept: float = 0.5
    #: Where F1 peaks on the trace links of the tuning sets.
    propose: float = 0.15


def of_project(view: View) -> Thresholds:
    """Return the project's tuned thresholds, or the defaults."""
    tuned = view.state(STATE).get(STATE)
    return Thresholds.model_validate_json(tuned) if tuned else Thresholds()

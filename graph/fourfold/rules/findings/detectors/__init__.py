"""The types of finding.

To add one, put a file with a `Detector` in this package, and add its type to `FindingType` in
`model/vocabulary.py`, which is where the stores and pydantic learn of it.
"""

from fourfold.model.declarations import find_declarations
from fourfold.model.vocabulary import FINDING_TYPES
from fourfold.rules.findings.detector import Detector

DETECTORS = find_declarations(__name__, Detector, lambda detector: detector.type, FINDING_TYPES)

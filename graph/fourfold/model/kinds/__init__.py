"""The kinds of note. To add one, put a file with a `KindSpec` in this package."""

from fourfold.model.declarations import find_declarations
from fourfold.model.kinds.spec import KindSpec, KindTable

KINDS = KindTable(find_declarations(__name__, KindSpec, lambda kind: kind.name))

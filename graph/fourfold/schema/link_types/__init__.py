"""The types of link.

To add one, put a file with a `LinkSpec` in this package, and add its name to `LinkType` in
`model/vocabulary.py`, which is where the stores and pydantic learn of it.
"""

from fourfold.model.declarations import find_declarations
from fourfold.model.vocabulary import LINK_TYPES, Layer, LinkType
from fourfold.schema.link_types.spec import LinkSpec

LINKS = find_declarations(__name__, LinkSpec, lambda link: link.name, LINK_TYPES)


def types_in(*layers: Layer) -> list[LinkType]:
    """Return the link types of some layers, layer by layer."""
    return [link.name for layer in layers for link in LINKS.values() if link.layer == layer]

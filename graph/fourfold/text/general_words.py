"""Words that any software project uses, whatever it is about.

A small project has too few notes to show that they are common.
"""

from functools import cache

from fourfold.text.words import terms

_WORDS = """able across actual add allow already although always another around ask available back
    bad base become begin best better big bit bring build call case change check clear close code
    come common complete consider contain continue correct create current data day default
    different early easy end enough ensure error every example exist expect fact far feature file
    find fine first five fix follow four full function general give go good great handle happen
    help high hold implement import improve include instance issue item keep kind know large last
    late later least leave less like line list little long look lot low made main make many mean
    method minor move name near need never new next nice normal note number often ok old one open
    option order part pass place please point possible previous problem project provide put quite
    real really reason remain remove require result return right run say second see seem set
    several show simple since small something soon start stay step stop support sure system take
    tell thank thing think three time today try turn two type update use used usual value want week
    well whole work write wrong year"""


@cache
def general_terms() -> frozenset[str]:
    return frozenset(terms(_WORDS))

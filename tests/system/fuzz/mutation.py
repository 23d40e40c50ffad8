"""Making a bad input of a good one."""

import copy
import json
import re

#: What parsers trip over.
ODD = (
    *"\0\n\r\t \"'`\\/*#|<>[]{}()&!%$@:;,.=-_~^+?",
    *("\ufeff", "\u202e", "\u2028", "İ", "ß", "٣", "²", "①", "😀", "図", "\x1b[", "\x0c", "\x85"),
    *("0", "-1", "1e999", "nan", "inf", "9" * 30, "9" * 5_000, "0000-00-00", "9999-12-31"),
    *("0001-01-01T00:00:00+23:59", "2025-02-30", "null", "[]", "{}", "<!--", "]]>", "```", "---"),
    *("&a ", "*a", "!!binary ", "!!int ", "!!timestamp ", "<<: ", "? ", "../", "[[", "${", "\n\n"),
    *("[a](", "[a ", "<a ", "` ", "a ", "a-", "1.", "a/", "| ", "* ", "> ", "**a", "~~a", "(a "),
    *(" \n", "a_", "a:", "{a", "/* ", "<a>", "a.", "1,", "A", "a\n", "- a\n", "# a\n", "a@"),
)
VALUES = (
    *(None, True, 0, -1, 1.5, 10**30, 1e308, "", " ", "x", "\0", "\ud800", "x" * 3_000, "²"),
    *("9999-12-31T23:59:59-12:00", "0001-01-01T00:00:00+12:00", "http://[", [], {}, [None], [[]]),
    *([{}], ["x"], [1], {"name": None}, {"": {}}),
)
#: A run of this many characters shows time that grows with its square.
PUMPED = 40_000
_PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)


def text(sample, chance):
    pieces = _PIECE.findall(sample)
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(pieces))
        span = slice(at, at + chance.choice((1, 1, 2, 3, 5, 12)))
        match chance.randint(0, 5):
            case 0:
                pieces[span] = []
            case 1:
                pieces[at:at] = [chance.choice(ODD)]
            case 2:
                pieces[span] = [chance.choice(ODD)]
            case 3:
                pieces.insert(chance.randint(0, len(pieces)), "".join(pieces[span]))
            case 4:
                pieces[at:] = []
            case _:
                if sum(map(len, pieces)) < PUMPED:
                    run = chance.choice(["".join(pieces[span]), chance.choice(ODD)]) or " "
                    pieces.insert(at, run * (PUMPED // len(run)))
    return "".join(pieces)


def value(sample, chance):
    """Still JSON, with a few parts missing or of another type."""
    root = [copy.deepcopy(sample)]
    for _ in range(chance.randint(1, 3)):
        holder, key = chance.choice(list(_places(root)))
        if holder is not root and not chance.randint(0, 4):
            del holder[key]
        elif isinstance(holder[key], str) and chance.randint(0, 1):
            holder[key] = text(holder[key], chance)
        else:
            holder[key] = copy.deepcopy(chance.choice(VALUES))
    return root[0]


def lines(sample, chance):
    """JSON Lines, of which one has its text or its values changed."""
    rows = sample.split("\n")
    at = chance.choice([number for number, row in enumerate(rows) if row])
    if chance.randint(0, 3):
        rows[at] = json.dumps(value(json.loads(rows[at]), chance))
    else:
        rows[at] = text(rows[at], chance)
    return "\n".join(rows)


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])

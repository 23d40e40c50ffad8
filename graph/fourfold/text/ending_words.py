"""The words by which a note says that an earlier choice has ended."""

import re

from fourfold.text.lazy_pattern import LazyPattern


def _pattern(*forms: str) -> LazyPattern:
    return LazyPattern("|".join(forms), re.IGNORECASE)


_IS = r"(?:is|are|was|were|has been|have been|will be|gets?) (?:now |hereby |therefore |being )?"

#: Idioms that are said of a plan or a way of working, before it and after it.
QUITS = (
    r"pull\w* the plug(?: on)?|thr[eo]w\w* in the towel(?: on)?"
    r"|call\w* (?:time on|it (?:a day|quits))"
    r"|(?:draw\w*|drew) a line under|clos\w+ the (?:book|door) on|(?:good-?bye|farewell) to"
    r"|cut\w* our losses(?: on)?|wash\w* our hands of|turn\w* our backs? on|put\w* a stop to"
)
FINISHED = (
    r"dead (?:in the water|and buried)|over and done with|done for|a dead end|a non-?starter"
    r"|a thing of the past|(?:laid|put) to (?:rest|bed)|put out to pasture|knocked on the head"
    r"|on (?:its|the|their) way out|null and void|mothballed|sunsett?(?:ed)?|canned|junked"
)
HAS_FINISHED = (
    r"ha(?:s|ve) (?:had (?:its|their) day|run (?:its|their) course|outlived (?:its|their)"
    r"|reached the end of the (?:road|line))|bites? the dust|(?:gets?|got) the (?:axe|chop)"
)

# Any note may use these of another.
_REPLACED = "super[sc]eded|replaced|retired|obsolete|reversed|withdrawn|abandoned|decommissioned"
_IS_REPLACED = rf"{_IS}(?:{_REPLACED})\b|no longer (?:applies|holds|stands)\b"
_REPLACES = (
    r"\b(?:super[sc]ed(?:es?|ing)|replac(?:es|ing)|obsoletes|revers(?:es|ing)|overturns|reverts"
    r"|retir(?:es?|ing)|abandon(?:s|ing)?|decommission(?:s|ing)?|in place of"
    r"|(?:we|will|to) (?:replace|drop|remove|scrap|stop using)|(?:are|re) (?:dropp|remov|scrapp)ing"
    r"|(?:mov|migrat|switch)(?:e|es|ing)? (?:off|away from|from)|no longer us(?:e|ing))\b"
    r"|^replace\b"
)

# These count only in a decision. A commit that uses them is mostly about a part of the code.
_GIVEN_UP = "deprecated|discontinued|scrapped|ditched|rescinded|repealed|overturned|phased out"
_IN_FORCE = "valid|current|in force|in effect|the plan"
_INVALID = rf"no longer (?:{_IN_FORCE})|not (?:{_IN_FORCE}) any ?(?:more|longer)"
_IS_GIVEN_UP = rf"{_IS_REPLACED}|(?:{_IS}(?:{_GIVEN_UP}|{_INVALID}|{FINISHED})|{HAS_FINISHED})\b"
_GIVES_UP = (
    r"\b(?:tak\w+ (?:the place of|over from)|(?:deprecat|discontinu)(?:es?|ing)|undo(?:es|ing)"
    r"|(?:rescind|repeal|overturn|ditch)(?:s|ing)?|(?:withdraw|scrap)(?:s|p?ing)?(?= the | our )"
    r"|(?:phas(?:e|es|ing)|rip\w*|tear\w*) out|(?:rip|tear|phas)\w*(?= (?:\w+ ){1,3}out\b)"
    r"|get\w* rid of|do\w* away with|giv\w+ up on"
    r"|go\w* back on|walk\w* (?:back|away from)|put\w* an end to"
    rf"|{QUITS}|(?:we|have) (?:replaced|retired|abandoned|scrapped|ditched))\b"
)

# These are also said of rows and requests, so they must end their clause.
_OVER = "gone|dead|history|over|out|finished|void|no more"
_FOR_GOOD = "entirely|altogether|completely|for good|in favou?r of"
_GOES = (
    rf"(?:{_IS}(?:{_OVER})|(?:goes|go|will go|has to go)(?: away)?|comes? to an end)"
    rf"(?=[,;.!]|$| (?:and|once|with it|too|{_FOR_GOOD})\b)"
    rf"|{_IS}(?:dropped|removed|deleted|(?:switched|turned) off|shut down)(?= (?:{_FOR_GOOD})\b)"
)

_ENDS = (_REPLACES, _GIVES_UP, rf"\b(?P<of_subject>{_IS_GIVEN_UP})")
#: In these three, the group `of_subject` matches where what ends is the subject, not the object.
ENDS = _pattern(*_ENDS)
MAY_END = _pattern(
    r"\b(?:instead of|rather than)\b",
    r"\b(?:mov|migrat|switch)(?:e|es|ing)? (?:[\w-]+ ){1,3}(?:from|off)\b",
    rf"\b(?P<of_subject>{_GOES})",
)
#: These say that something is done in another way, but not what ends.
CHANGES_COURSE = _pattern(
    *_ENDS,
    r"\b(?:from (?:now|here|today) on|going forward|henceforth|no (?:longer|more(?! than))"
    r"|instead(?! of)"
    r"|(?:is|are|we) now|change of (?:course|plan|direction)|u-turn|start\w* (?:over|afresh))\b",
)
#: These point at an earlier decision without saying which.
EARLIER_CHOICE = _pattern(
    r"\b(?:the|our) (?:old|earlier|previous|former|original|prior|first|existing|current)\b",
    r"\bwe (?:chose|picked|decided|agreed|settled on|adopted|went with)\b",
)
REPLACED_BY = _pattern(r"\b(?:super[sc]eded|replaced|obsoleted) by\b")

_CITATION = r"\S+(?: \d+)?(?: \([^()]{1,60}\))?"
_NOT_BY_ANOTHER = r"(?! (?:by|in favou?r of) (?!this|us))"
_COUNTS_AS = r"(?:\w+ ){0,3}(?:considered|regarded|treated|read|seen|marked) (?:as )?"
_HAS_STATUS = (
    rf"(?:{_IS}|{_COUNTS_AS}|as |status: |[-\u2013\u2014] |(?<=: ))"
    rf"(?:{_REPLACED}|{_GIVEN_UP}|dropped|revoked|cancell?ed|(?:{_OVER})(?=[,;:.]|$))\b"
)
#: The words before and after a citation that end the cited note, by whether a decision cites it.
BEFORE_CITATION = {
    False: _pattern(_REPLACES, rf"\b(?:{_IS_REPLACED})"),
    True: _pattern(
        _REPLACES,
        _GIVES_UP,
        rf"\b(?:{_IS_GIVEN_UP})",
        r"\b(?:revokes|cancels|voids|withdraws|scraps|succeeds|successor (?:to|of)):? $",
    ),
}
AFTER_CITATION = {
    False: _pattern(rf"{_CITATION} (?:{_IS_REPLACED}){_NOT_BY_ANOTHER}"),
    True: _pattern(rf"{_CITATION} (?:{_IS_GIVEN_UP}|{_GOES}|{_HAS_STATUS}){_NOT_BY_ANOTHER}"),
}

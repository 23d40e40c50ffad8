"""Reads what feedback does to a requirement: withdraws it, asks for a change, or neither."""

from fourfold.text.ending_words import FINISHED, HAS_FINISHED, QUITS
from fourfold.text.hedges import KEEPS, plain_matches
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.pieces import sentences
from fourfold.text.words import terms


def _pattern(*forms: str) -> LazyPattern:
    return LazyPattern("(?i)" + "|".join(forms).replace("'", "['\u2019]"))


#: Nouns for a piece of planned work, and the pronouns and keys that stand for one.
_WORK = (
    r"(?:it|(?:this|that) one|this|that(?! \w)|(?:\S+ ){0,4}?(?:(?-i:[A-Z][A-Z\d]+-\d+)|#\d+"
    r"|requirement|feature|idea|plans?|proposal|project|epic|story|ticket|ask|work|effort"
    r"|request|pilot|trial|scheme|initiative|experiment|(?:whole|entire) thing))"
)
#: These are said of plans. A call, an order or a row can also be dropped, cancelled or removed.
_GIVEN_UP = (
    r"scrapped|withdrawn|shelved|de-?scoped|discontinued|axed|ditched|binned|called off|retired"
    rf"|rescinded|struck (?:off|out)|ruled out|vetoed|voted down|{FINISHED}"
)
_ENDED = (
    r"dropped|cancell?ed|abandoned|removed|killed|cut|dead|off|void|obsolete|moot|rejected|over"
)
_GIVES_UP = (
    r"scrap(?:ped|ping)?|withdr[ae]w\w*|shelv\w+|de-?scop\w+|discontinu\w+|ax(?:e|ed|ing)|ditch\w*"
    r"|retir\w+|sunset\w*|abandon\w*|call\w* off|g[ia]v\w+ up on|w[io]u?nd\w* down"
    r"|walk\w* away from|back\w* out of|veto\w*|mothball\w*|forget about"
)
_WE = r"\bwe(?:'(?:re|ve|ll)| are| have| will)?(?: \w+ly| now| also| hereby| be)?"
_DECIDED = r"(?:decided|agreed|voted|chosen?|resolved)(?:,[^,]{1,30},| \w+ly| \d+ to \d+)?"
_IS = r"(?:is|has been|is being|will be)(?: now| hereby| \w+ly)?"
_BUILD = r"(?:do|build|ship|implement|pursu|offer|deliver|develop|need|go\w* ahead|proceed|continu)"
_CHOOSES_TO = rf"(?:{_WE}|\b{_DECIDED} to)"
_CHOOSES_NOT_TO = rf"(?:{_WE} (?:won't|not(?: going to)?|no longer)|\b{_DECIDED} not to)"
_ANY_MORE = r"(?=.{1,60}\bany ?(?:more|longer)\b)"
#: A command opens a clause, or follows the name of a speaker.
_COMMAND = r"(?:^|(?<=[,;:\]] ))(?:so |ok |please |just |let's |you can )*"
_WITHDRAWS = _pattern(
    # The writer says what they are doing.
    rf"(?:{_CHOOSES_TO} |^(?=\w+ing ))(?:{_GIVES_UP})\b",
    rf"{_CHOOSES_TO} (?:drop|cancel|remov|kill)\w*(?= {_WORK}\b)",
    rf"{_CHOOSES_TO} (?:drop\w*|cancel\w*|remov(?:e|ing)|killing)(?= (?!(?:our|an?|some|\d+)\b))",
    r"\bi(?:'m| am| hereby)? (?:withdraw|retract)(?:ing)?\b",
    rf"{_CHOOSES_NOT_TO} (?:be )?{_BUILD}\w*\b(?! to\b)(?<!\bdo)(?<!\bneed)",
    rf"\b{_DECIDED} against (?:{_WORK}\b|\w+ing\b)|\bstop(?:ping)? (?:all )?work(?:ing)? on\b",
    # The writer says how the work stands.
    rf"\b(?:{_IS}|are|have been|was|were) (?:{_GIVEN_UP})\b",
    rf"\b{_IS} (?P<event>dropped|cancell?ed|abandoned)\b(?! (?:after|on|by|without)\b)",
    rf"\b{_WORK} (?:{_IS}|was|can be) (?:{_GIVEN_UP}|{_ENDED})(?=[,;.]|$| (?:from|for|and|as)\b)",
    r"\b(?:won't do|(?:won't|will not|not) (?:be )?(?:go\w* ahead|built|implemented|pursued))\b",
    r"\b(?:out of scope|off the (?:roadmap|backlog|plan|table|agenda)|not planned|won'?t ?fix)\b",
    rf"\b(?:{QUITS}|{HAS_FINISHED})\b",
    rf"\b{_WORK} (?:has (?:gone away|lapsed|fallen through)|(?:is not|isn't) happening|dies)\b",
    r"\b(?:will be no|won't be|will not be|not be)\b(?=[^,;]{1,80}\bafter all\b)",
    r"\b(?:(?:did not|didn't) make the cut|(?:will not|won't|not) (?:be )?coming back)\b",
    rf"\b{_IS} (?:moot|surplus to requirements|not going to happen)\b",
    # Nobody needs it now.
    r"\bno longer (?:needed|required|wanted|relevant|planned|in scope|an? (?:requirement|goal))\b",
    rf"\b(?:no longer|(?:do|does)(?:n't| not){_ANY_MORE}) (?:need|want|require)s?\b(?! to\b)",
    rf"\b(?:no need for|nobody (?:needs|wants))\b{_ANY_MORE}",
    # A headline or a field, as in "Gift cards: shelved".
    rf"\b(?:{_GIVEN_UP})\W*$|^(?:{_GIVEN_UP}|dropped|cancell?ed):",
    rf"(?::|-\d+| [-\u2013\u2014]) (?:{_ENDED})\W*$",
    # A command.
    rf"\b(?:consider|treat|regard|mark(?:ed|ing)?|clos(?:e|ed|ing)) {_WORK}"
    rf" (?:as )?(?:{_GIVEN_UP}|{_ENDED})\b",
    rf"{_COMMAND}(?:scrap|withdraw|de-?scope|shelve|abandon|ditch|forget)\b(?! to\b)",
    rf"{_COMMAND}(?:drop|cancel|kill|remove|strike|bin|disregard|never mind) {_WORK}(?![\w-])",
    rf"{_COMMAND}(?:don't|do not) bother (?:with|building)\b",
    r"^(?:please )?(?:drop(?:ping)?|cancel(?:l?ing)?) (?=the |(?-i:[A-Z][A-Z\d]+-\d)|#\d)",
)
#: In "my order is cancelled", something happens to a user.
_OF_A_USER = _pattern(r"\b(?:my|our|an?|every|each)(?: \S+){1,3} $")

_DEMANDS = _pattern(
    r"\b(?:must|ha(?:s|ve) to|(?:also|only|still) (?:needs?|wants?|for)"
    r"|(?:we|\w{4,}s) (?:need|want|require|expect)"
    r"|no longer|instead of|out of scope|(?:too|as well)(?=[.!]|$)"
    r"|matters? (?:most|more|less)|(?:top|high|low)(?:est)? priority|deal.?breaker|nice.to.have)\b"
)
_WISHES = _pattern(
    r"\b(?:must|should|needs?|wants?|wish\w*|prefer\w*|requires?|please|suggest\w*|instead|add"
    r"|(?:could|can) (?:we|you|it)|why not|would (?:be|help)"
    r"|(?:would|'d) (?:like|love) (?:to|an?|it))\b"
)
_COMPLAINS = _pattern(
    r"\b(?:but|however|(?:al)?though|except|unfortunately|too \w+|not enough|can(?:not|'t)|unable"
    r"|complain\w*|annoy\w*|confus\w+|wrong|broken|fail\w*|missing|slow\w*)\b"
)
_PRAISES = _pattern(
    r"\b(?:thank\w*|kudos|praise\w*|compliment\w*|congrat\w+|lov(?:e[sd]?|ing|ely)|happy|pleased"
    r"|delighted|satisfied|impressed|great|excellent|brilliant|fantastic|wonderful|perfect\w*"
    r"|works? (?:\w+ )?(?:well|fine|nicely|as (?:\w+ed))|(?:well|nicely) done"
    r"|(?:good|nice) (?:job|work)|(?:exactly|just) what)\b|★{5}|\b5/5\b|\bfive stars\b"
)
_INQUIRES = _pattern(r"^(?:is|are|does|do|did|where|which|what|who|when|how(?! about))\b.*\?$")
_ASKS_NO_CHANGE = _pattern(
    r"\b(?:no(?:thing| changes?| action| requests?| complaints?)(?: \w+)?"
    r"(?= (?:needed|required|requested|to (?:change|add|ask|fix|do))\b)"
    r"|no (?:changes?|complaints?|requests?)(?=[,.!]|$)|not asking for (?:any|a change)"
    r"|change nothing|(?:don't|do not|never) (?:change|touch) (?:it|this|anything|a thing)"
    r"|(?:keep|leave) (?:it|this|them) (?:exactly |just )?(?:as|the way|that way|alone|up))\b"
)


def find_dropping_sentence(text: str) -> str | None:
    """Return the first sentence that drops or cancels planned work."""
    for sentence, match in plain_matches(text, _WITHDRAWS):
        if not (match["event"] and _OF_A_USER.search(sentence[: match.start()])):
            return sentence
    return None


def keeps(text: str, dropping: str, wanted: str) -> bool:
    """Return whether a text drops only a detail, and says to keep what was wanted."""
    words = set(terms(wanted))
    shared = {sentence: len(words.intersection(terms(sentence))) for sentence in sentences(text)}
    least = max(shared.get(dropping, 0), 1)
    return any(count > least and KEEPS.search(sentence) for sentence, count in shared.items())


def find_demand(text: str) -> str:
    """Return the first sentence that says what is needed, or an empty string."""
    return next(filter(_DEMANDS.search, sentences(text)), "")


def asks_for_nothing(text: str) -> bool:
    """Return whether a text only gives thanks, or asks how things are."""
    said = sentences(text)
    rest = " ".join(sentence for sentence in said if not _ASKS_NO_CHANGE.search(sentence))
    if any(map(_ASKS_NO_CHANGE.search, said)):
        return not (_WISHES.search(rest) and _COMPLAINS.search(text))
    is_content = any(plain_matches(text, _PRAISES)) or any(map(_INQUIRES.search, said))
    return bool(is_content) and not (_WISHES.search(text) or _COMPLAINS.search(text))

"""The words that mark a figure as a ceiling, a floor or a deadline."""

import re

from fourfold.text.lazy_pattern import LazyPattern


def any_of(alternatives: str, tail: str = r"(?![a-z])") -> LazyPattern:
    """Match any of some words, also inside a name such as `max_size`."""
    return LazyPattern(rf"(?<![a-z])(?:{alternatives}){tail}", re.IGNORECASE)


def just_before(alternatives: str) -> LazyPattern:
    return any_of(
        alternatives, r" (?:about |around |roughly |only |an? |single |the |last |past |~)*$"
    )


NEGATION = any_of(r"no|not|never|nobody|nothing|cannot|neither|nor|\w+n['\u2019]t")
REFUSAL = any_of(r"refus\w+|reject\w*|block\w*|prevent\w*|den(?:y|ies|ied)|forbid\w*")
#: What follows one of these is watched for or spoken of, and not asked for.
OBSERVES = any_of(
    r"alert\w*|alarm|warn\w*|notif\w+|detect\w*|flags?|monitors?|proves?|explains?"
    r"|attempts?|who(?= $| \w+ed\b)|why|whether|asks? (?:\w+ ){1,2}to|zero"
)
#: The verbs of which most requests are made.
ACT = any_of(
    r"(?:accept|add|allow|attach|build|creat|deliver|download|export|generat|handl|host"
    r"|import|keep|let"
    r"|load|mak|offer|process|provid|publish|read|retain|sav|search|send|serv|show|stor"
    r"|stream|support"
    r"|sync|upload|us|writ)(?:e|e?s)?"
)
ROUGHLY = any_of(r"about|around|roughly|approx\w*|nearly|some|~", " ?$")

_OVER = (
    r"(?<!spread )over|above|beyond|past|pass(?:es|ed)|exceed\w*|(?:more|\w+er)(?: \w+){0,2} than"
)
_UP_TO = "at most|up to|only|just|within|<=?|≤"
OVER, UP_TO, ABOVE = just_before(_OVER), just_before(_UP_TO), just_before(f"{_OVER}|{_UP_TO}")
BELOW = just_before(
    r"under|below|(?:less|fewer|smaller|shorter|lower|narrower|colder|slower|sooner|faster) than"
)
AT_LEAST = just_before(
    r"at least|>=|≥|minimum(?: \w+){0,3}:?|min\.?|min[_.-]?\w* ?[=:]"
    r"|more (?:often|frequently) than (?:once )?every"
)
MUST_BE = any_of(r"must|shall|should|ha(?:s|ve) to|needs?|stays?|keep|remains?")
CAP = any_of(
    r"limit(?:s|ed)?|cap(?:s|ped)?|ceiling|max(?:imum|es)?|quota|at most|at best|no more|tops"
    r"|throttl\w+|capacity|allow(?:s|ed|ance)?|plateaus?|bounded|budget|rated"
    r"|(?:largest|biggest|highest|longest|heaviest) (?:possible|permitted|supported)|is the most"
    r"|guarantees?|commits? to|promises|restricted|provisioned|contracted"
    r"|licensed for|hard stop|top tier|(?:is|are) all (?:we|there|that)"
)
#: These state a capacity when the figure is their object.
CARRIES = just_before(
    r"(?:accepts?|sustains?|handles?|supports?|holds?|manages?|copes? with|fits?|gives(?: us)?|gets"
    r"|includes|covers|permits|lifts|reaches|room for|good (?:for|to)|can (?:only )?\w+"
    r"|(?:lets? us|may) \w+)"
)
#: "The largest file that it takes is" states a limit. "The largest file was" does not.
LARGEST = just_before(r"the (?:largest|biggest|highest|longest|heaviest|most)[\w ]{0,40} is")
SMALLEST = just_before(
    r"the (?:smallest|lowest|shortest|least|coldest)[\w ]{0,40} is|floor (?:is|of)|down to"
)
_IS_THE = r"(?: \w+)?(?:,|,? which is| is) the"
#: These follow the figure, as in "60 s, the shortest that it supports".
IS_LARGEST = LazyPattern(
    rf"{_IS_THE} (?:most|longest|largest|highest)\b"
    r"|(?: \w+)?(?:, which)? is (?:the|its|our) (?:\w+ )?(?:ceiling|limit|cap|maximum)\b"
    r"|(?: \w+){0,2},? (?:or (?:less|fewer|lower|below|under|colder)"
    r"|at (?:the )?(?:most|longest))\b"
)
IS_SMALLEST = LazyPattern(
    rf"{_IS_THE} (?:least|shortest|lowest|minimum)\b| minimum\b"
    r"|(?: \w+){0,2},? (?:or (?:more|above|higher|longer|greater)"
    r"|(?:at )?minimum(?! \w)|at (?:the (?:very )?)?least(?! \w))\b"
)
#: It makes a limit of the figure in the sentence before.
THAT_IS_THE_LIMIT = LazyPattern(
    r"(?:That|This) is (?:the|an?|our) (?:\w+ )?(?:limit|max\w*|ceiling|cap|most|highest)\b"
    r"|(?:Anything (?:beyond|above|over|more|\w+er)|(?:Beyond|Above|Past|Over) (?:that|this))\b"
)
#: A sentence with one of these names something that a limit does not hold for.
EXEMPTS = any_of(
    r"(?:on|has|have|with|uses?|gets?|from) (?:their|its) own"
    r"|separate\w*|exempt\w*|un(?:limited|capped|metered|throttled|shaped|affected)"
    r"|no (?:such )?(?:cap|limit|quota|ceiling)"
    r"|not (?:affected|limited|capped|subject|apply|count\w*)"
)
IS_REFUSED = LazyPattern(
    r"(?: \w+){0,2} (?:is|are|gets?|will be) (?:rejected|refused|not|dropped)\b"
)
NEEDED = any_of(
    r"needs?|needed|required?|requires"
    r"|(?:must|shall) (?:be kept|be retained|keep|retain)(?= (?!.*(?:only|at most|up to|max)))"
)
AT_OR_AFTER = just_before("at|after")
FORMER = any_of("used to|no longer(?! than)|formerly|previously|the old $")
CONDITION = any_of("when|whenever|if")
FAILURE = any_of(
    r"fail\w*|stop\w*|drop\w*|reject\w*|refus\w+|crash\w*|kill\w*|throttl\w+|abort\w*|cuts?"
    r"|f[ae]ll\w*|br[eo]a?k\w*|stall\w*|saturat\w+|exhaust\w+"
    r"|shuts?|limit\w*|max\w*|times? out|expir\w+|gives? up"
)
LIFETIME = any_of(
    r"retain\w*|retention|kept|keeps?|holds?|delet\w+|purg\w+|eras\w+|discard\w*|expir\w+|ttl"
    r"|time-?outs?|times? out|budget|kill\w*|lifetime|limit(?:s|ed)?|max(?:imum)?"
    r"|at most|cap(?:s|ped)?"
)
DELAY = any_of(
    r"takes?|took|lag\w*|delay\w*|behind|stale|every|latency|refresh\w*|fastest|cycle|interval"
    r"|propagat\w+|later|wait\w*"
)
#: A copy that lasts this long is as late to show a change.
COPY_LASTS = any_of(r"valid for|cached?|ttl")
#: A delay in one of these holds up everything that reads from it.
SOURCE = any_of(r"refresh\w*|recomputed|synced|updated|rebuilt|behind|latency|response")
#: A deadline is for a change to show, or else for an answer.
FRESHNESS = any_of(
    r"new(?:ly|est)?|latest|fresh\w*|current|up to date|live|real[- ]?time|chang\w+|updat\w+"
    r"|edit\w*|revo[kc]\w+|(?:de|in)activat\w+|disabl\w+|remov\w+|delet\w+|takes? effect"
)
ANSWERS = any_of(r"loads?|respon[ds]\w*|answer\w*|returns?|opens?|renders?|quer(?:y|ies)|results?")
DEADLINE = just_before(r"within|under|less than|at most|no (?:more|later|older) than|in|below")
EVERY = just_before("every")
POINT_IN_TIME = any_of("ahead|in advance|ago|before|first|next")
AT_ONCE = any_of(r"real[- ]?time|instant(?:ly|aneous\w*)?|immediate(?:ly)?|straight away")

OVERLOAD = any_of(
    r"under (?:\w+ )?load|overload\w*|spikes?|surges?|saturat\w+|exhaust\w+|capacity|peak"
    r"|throttl\w+|ran out of|out of memory|could(?:n.t| not) (?:keep up|cope)"
)
LOAD = any_of("throughput|traffic|load|volume|capacity|users|requests|scale|current")
AVAILABLE = any_of("availab(?:le|ility)|uptime|reachable|(?<=% )of the time")
DOWN = any_of("offline|downtime|unavailable|down")
EACH = any_of("each|per|apiece|single")
TOTAL = any_of("total|altogether|combined|overall")
CONTAINER = any_of("total|quota|stor(?:e|age)|bucket|disk|volume|capacity|budget|pool")
BURST = any_of("peaks?|bursts?|spikes?|busiest")
HABITUAL = any_of("is|are|takes|runs|lags|needs|always")
#: These name what a figure is for each of, after it and at the start of its clause.
PER = LazyPattern(r"(?: \w+)? (?:per|an?|(?:to|for) each) (\w+)")
EACH_ONE = LazyPattern(r"(?i)(?:each|every) (\w+(?: \w+)?)")
SHARED_BY = "across|among|between|spread over|split over"
ACROSS = any_of(SHARED_BY)
ADDS = any_of(r"add\w*|more|another|extra")
TODAY = any_of("already|currently|today|now")
#: What is only spoken of, or only sets the request off, is not what it asks for.
BESIDE_THE_POINT = LazyPattern(
    r"\b(?:(?:status|progress|history|log|notice|list) of|when(?:ever)?)"
    r" [^,;.\d]*?(?=[,;.]|$| (?:with)?in\b)",
    re.IGNORECASE,
)
#: A limit on one of these holds for whatever is sent, stored or run.
ANY_NOUN = (
    r"(?:request|call|event|transaction|operation|item|record|file|bod(?:y|ie)|payload|upload"
    r"|attachment|document|object|job|task|function)s?"
)
ANYTHING = any_of(ANY_NOUN)
ENDS = any_of(r"delet\w+|purg\w+|expir\w+|ttl|retention")
CONCURRENT = any_of(r"at once|simultaneous\w*|concurrent\w*|in parallel|at the same time")
SINGLE = any_of("single|one")

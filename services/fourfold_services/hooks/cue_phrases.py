"""The English phrases that show whether a sentence will still hold after the task."""

#: The points of a cue. `cues.py` says how many a sentence needs.
SURE, _LIKELY, WEAK = 10, 5, 3

FILLER = (
    r"(?:(?:ok(?:ay)?|also|and|but|so|now|then|oh|hey|well|please|pls|just|btw|fyi|important|note"
    r"|by the way|no|nope|nah|actually|yes|yeah|sure|good|great|right|hmm+|wait|again)\W+)*"
)
_MUST = (
    r"(?:must(?:n't)?|should(?:n't)?|(?:has|have|(?<!no )needs?|got) to|needs an?|requires?"
    r"|belongs?|may (?:not|only)|can only|supposed to|meant to|not to be"
    r"|(?<!I )(?<!you )can(?:not|'t))"
)
_FAILED = (
    r"(?:fail|broke|crash|blew|corrupt|deadlock|leak|throttl|revert|slower|too \w+|didn't|did not"
    r"|couldn't|wouldn't|no luck|made it worse|backed|rolled|gave up|had to|caused|dropped"
    r"|timed? out)"
)
_PAST_TIME = (
    r"(?:before|already|last (?:time|week|month|year|sprint|spring|summer|autumn|fall|winter)|ago"
    r"|once|earlier|previously|in the past|originally|at first)"
)
CONTRADICTING = (
    r"^(?:no(?=[,.:!]| (?:we|it|the|you)\b)|nope|nah|wrong|not quite|careful|actually"
    r"|sorry,? but)\b|\bthat(?:'s| is) (?:wrong|incorrect|not (?:right|correct|true|how))\b"
)

#: A pattern, its points, and the kind that it suggests. The first match with a kind decides it.
CUES: tuple[tuple[str, int, str | None], ...] = (
    # Where the work stands.
    (
        r"\b(?:call it a (?:day|night)|(?:that's (?:it|all)|enough|done) for (?:today|tonight)"
        r"|out of time|(?:stop|stopping|pause|wrap(?:ping)? up|leave it) (?:here|there|for today)"
        r"|(?:pick|picking) (?:\w+ )?up (?:\w+ ){0,3}(?:tomorrow|later|next)|next session"
        r"|(?:continue|resume|finish)\b.*\b(?:tomorrow|next week|on monday)|left off"
        r"|tomorrow,? (?:we|I|let's)|(?:still|left|remains?) to (?:do|be done)|next thing to do"
        r"|(?:written|done|finished|implemented|in place),? (?:but|except)\b.*\b(?:not|n't|still))",
        2 * SURE,
        "hold",
    ),
    (
        r"\b(?:blocked (?:by|on|until)|stuck until|(?:we're|we are|still) waiting (?:for|on)"
        r"|(?:we|I) can(?:not|'t) \w+ .{0,40}\buntil)\b",
        SURE,
        "blocker",
    ),
    # What was tried.
    (
        rf"\b(?:tried|attempted|experimented with)\b.*\b(?:{_FAILED}|but\b|{_PAST_TIME}\b)"
        rf"|\b(?:{_FAILED}|already|previously).*\b(?:tried|attempted)\b"
        r"|\b(?:dead end|backed (?:it|that|this) out|rolled (?:it|that|this) back|gave up on"
        r"|(?:bit|burned|burnt) us|had to (?:drop|revert|remove|undo|abandon)|backfired"
        r"|didn't (?:pan|work) out|so we (?:replaced|removed|reverted|dropped|abandoned))\b"
        rf"|\b{_FAILED}.*\b(?:last time|in the past)\b|\blast time\b.*\b{_FAILED}"
        rf"|\b(?:I|we) did (?:that|this)\b.*\b{_FAILED}",
        SURE,
        "failed_attempt",
    ),
    (
        r"\b(?:gave|cost|left|got|\w+ed) us\b|\bwe (?:saw|hit|ran into|had|used to)\b"
        r"|\bwas (?:far |way |much )?too \w+ for\b",
        _LIKELY,
        "failed_attempt",
    ),
    # What was chosen.
    (
        r"\b(?:we|I|team)(?:'ve| have| has)? (?:decided|agreed|settled on|chose|opted|rejected"
        r"|standardi[sz]ed on)\b|\b(?:the )?decision (?:is|was)\b|\bwe considered\b"
        r"|\b(?:we(?:'re| are) (?:going|sticking|staying)|we(?:'ll| will) (?:go|stick|stay)) "
        r"(?:with|on|to)\b|^[\w .+-]{2,30} it is[.,!]",
        SURE,
        "decision",
    ),
    (
        r"\b(?:let's|we'll|we will) (?:go with|use|keep|stick|stay|switch|drop|not)\b"
        rf"|^{FILLER}(?:go|stick|stay) with\b|\bI(?:'d| would) rather\b"
        r"|\bwe (?:dropped|switched|moved|migrated|picked|replaced|went with)\b",
        _LIKELY + 2,
        "decision",
    ),
    (
        r"\bI(?: really| generally| usually|'d| would)? (?:prefer|dislike|hate|can't stand)\b",
        SURE,
        "preference",
    ),
    # That the agent was wrong.
    (CONTRADICTING, WEAK, "correction"),
    (
        r"[,;] (?:and )?not (?!sure|yet|really)\w|\brather than\b|\binstead of\b|, never \w"
        r"|\b(?:is|are|do|does)(?:n't| not)\b[^,;]*[,;] (?:it|they|we|that)\b",
        _LIKELY,
        "correction",
    ),
    # That it holds beyond this task.
    (
        r"\b(?:from now on|going forward|in (?:the )?future,? (?:please|\w+ \w)|next time"
        r"|as a (?:general )?rule|(?:house|team|golden) rule|rule of thumb|no exceptions"
        r"|(?:our|the|by) (?:convention|policy|standard|style guide)|told you|keep telling you"
        r"|(?:remember|keep in mind|bear in mind)(?: that|[:,])|for future reference)"
        rf"|(?:^|[,;:] ){FILLER}(?:always|never(?! mind))\b|\balways\W*$"
        r"|\b(?:every|any) \w+.*, even\b"
        r"|\b(?:we|you)(?: should| must| \w+)? (?:always|never)\b"
        r"|\b(?:off limits|banned|forbidden|not allowed|prohibited|no-go)\b"
        rf"|\b(?:nothing|nobody|no one) (?:may|{_MUST})\b|\bmust (?:always|never)\b",
        SURE,
        "convention",
    ),
    (
        r"\b(?:should|are|is|gets?) (?:always|never)\b|\b(?:every time|whenever) you\b",
        _LIKELY,
        "convention",
    ),
    (rf"\b{_MUST}\b", _LIKELY, "convention"),
    (
        r"\b(?:in|for|on|across) (?:this|our|the whole|the entire) (?:repo\w*|project|code ?base"
        r"|service|app|team|company|org|target|workspace|monorepo|shop)\b|\w-wide\b"
        r"|\b(?:everywhere|anywhere|around here)\b|\bthis is an? \w+ (?:project|repo\w*|workspace)",
        _LIKELY,
        "convention",
    ),
    (
        r"\bwe(?: \w+ly| still| also| don't| do not| not| no longer)? (?:use|support|run|deploy"
        r"|keep|store|save|write|follow|allow|commit|call|name|put|test|target|do|ship|pin)\b"
        r"|\bwe (?:don't|do not) (?!need|want|have|know)\w|\bwe(?:'re| are) (?:on|using)\b"
        r"|\bour \w+(?: \w+)? (?:is|are|was|were|has|have|\w+[^s\W]s)\b",
        _LIKELY,
        None,
    ),
    (
        rf"(?:^|[,;:] |\bso ){FILLER}(?:all|every\w*|any\w*|each|nobody|new code)\b"
        r"(?! (?:good|right|done|fine|set|way|idea|looks?|seems?|works?|tests? pass))"
        r"|^no \w+ (?:in|on|for)\b",
        _LIKELY,
        "convention",
    ),
    (
        rf"^{FILLER}(?:don'?t|do not|avoid|stop \w+ing)\b"
        r"(?! (?:forget|worry|bother|know)"
        r"| \w+ (?:it|that|this|them|those|these|anything|the|my)\b)",
        _LIKELY,
        "convention",
    ),
    (
        r"\bonly\W*$|\bonly[,;]|\b(?:is|are) (?:\w+ )?only\b"
        r"|\bonly (?:has|supports|runs|accepts)\b|\bwe only\b"
        r"|\b(?:is|are|was|were) (?:\w+ )?(?:reserved|generated|deprecated|legacy|vendored|frozen"
        r"|read-only|disabled|removed|the old)\b|\bno longer\b|\banymore\b"
        r"|\b(?:lives?|go(?:es)?) (?:in|under|through)\b|\bwhat .{1,40} (?:is|are) for\b",
        _LIKELY,
        None,
    ),
    # That it gives a reason.
    (
        r"\b(?:because|since(?! (?:yesterday|then|the last))|otherwise|which is why|that's why"
        r"|so that|due to)\b|, (?:so|as|or) (?!I\b|please|let|just|can you|you can)\w"
        r"|\bor (?:else|\w+ will)\b"
        r"|\b(?:will|would) (?:break|fail|mess|corrupt)|\bor (?:the )?\w+ (?:break|fail)s?\b",
        _LIKELY,
        None,
    ),
    # That it is about this moment only.
    (rf"^{FILLER}(?:only )?(?:the|it|this|that|there)\b[^,;]* should\b", -_LIKELY, None),
    (
        r"\b(?:for now|for the moment|right now|this time|this once|just this|yet|today"
        r"|temporarily|for this (?:one|task|pr|change|run|ticket)|in this (?:pr|case|commit))\b",
        -SURE,
        None,
    ),
    (
        r"\b(?:maybe|perhaps|probably|might|wonder\w*|not sure|I (?:think|guess|suppose|feel)"
        r"|some people|what if|haven't decided|I meant|my (?:bad|mistake)|I (?:was |\w+ )?"
        r"(?:always|never))\b|^if\b.*\bwould\b",
        -2 * SURE,
        None,
    ),
    (
        r"\b(?:still (?:\w+ing|fails?|broken|shows?|not|doesn't|the same|get|see)"
        r"|looks? (?:like|off"
        r"|good|wrong)|seems?|when I|after I|I(?:'m| am)? (?:get|see)\w*|it (?:says|gives|shows)"
        r"|(?:doesn't|does not|isn't|not) (?:work|show|load|appear)\w*"
        r"|keeps? \w+ing|works now|fails)\b",
        -_LIKELY - 2,
        None,
    ),
)

"""Finds keys by their own format, wherever they appear."""

import re
from collections.abc import Iterator

from fourfold.text.secrets.patterns import lazy_pattern
from fourfold.text.secrets.values import Span, is_key, is_random, is_unlike_words

#: The prefixes of providers' keys. At least twenty characters that are not words must follow.
_PREFIXES = """
    sk- sk_ csk- gsk_ xai- pplx- nvapi- r8_ hf_ api_org_ tgp_v1_ pcsk_ lsv2_ wandb_v1_ rpa_ ABSK
    bedrock-api-key- AIza GOCSPX- ya29. AQ.Ab
    ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- gldt- glrt- glcbt- glptt- glft- glffct- glimt-
    glagent- gloas- glsoat- GR1348941 ATATT ATCTT ATBB sgp_
    xoxa- xoxb- xoxc- xoxd- xoxe- xoxe. xoxo- xoxp- xoxr- xoxs- xapp-
    rk_live_ rk_test_ rk_prod_ whsec_ sq0atp- sq0csp- shpat_ shpca_
    shppa_ shpss_ FLWSECK pdl_live_ shippo_live_ shippo_test_ duffel_live_ duffel_test_ EZAK EZTK
    npm_ pypi-Ag rubygems_ CLOJARS_ AKCp cmVmdGtu dckr_pat_ dckr_oat_ SWMTKN- SWMKEY- csa_ oy2
    hvs. hvb. hvr. dp.pt. dp.st. dp.sa. dp.ct. dp.scim. dp.audit.
    ops_eyJ AGE-SECRET-KEY- tskey- sha256~ pul-
    dop_v1_ doo_v1_ dor_v1_ HRKU- rnd_ fo1_ fm2_ vcp_ vca_ vcr_ vci_ vck_ ddp_ nfp_ ucat_ LTAI
    sbp_ sb_secret_ napi_ pscale_tkn_ pscale_pw_ pscale_oauth_ mdb_sa_sk_ CCDB1_ AstraCS: essu_
    glc_ glsa_ eyJrIjoi sntrys_ sntryu_ dt0c01. NRAK- NRII- NRAA- phx_ rootly_ squ_ sqp_ sqa_
    CCIPAT_ bkua_ bkaa_ bkar_ bkct_ pnu_ PMAK- lin_api_ ntn_ CFPAT- figd_ rdme_ apify_api_ waka_
    SG. xkeysib- mlsn. os_v2_ p8e- fio-u- EAAA EAAC EAAM pina_ zpka_ ff_
""".split()  # noqa: SIM905
_PREFIXED = lazy_pattern(
    rf"(?<![A-Za-z\d])(?:{'|'.join(map(re.escape, _PREFIXES))})"
    r"(?![a-z]{3,12}_[a-z]{3,12}[/_])"
    r"(?P<body>[\w+/-]{20}[\w+/-]*+(?:\.[\w-]{2,}+)*+=*+|[\w-]{2,19}+\.[\w.-]{20,}+)",
    re.A,
)
_EXACT = lazy_pattern(
    r"(?<![A-Za-z\d])(?:(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![A-Z\d])"
    r"|xox[abeprs]-[\w-]{10,}+|[sr]k_(?:live|test|prod)_[A-Za-z\d]{16,}+"
    r"|(?<![_-])eyJ[\w-]{8,}+(?:\.[\w-]*+){2,4}(?<=[\w-]{8})"  # A JSON Web Token.
    r"|dapi[\da-f]{32}(?:-\d)?|SK[\da-f]{32}|key-[\da-f]{32}|[\da-f]{32}-us\d\d?"
    r"|pat[A-Za-z\d]{14}\.[\da-f]{64}|[A-Za-z\d]{14}\.atlasv1\.[\w=-]{60,}+"
    r"|[\w~.]{3}\dQ~[\w~.-]{31,34}"  # Microsoft Entra.
    r"|\d{8,10}:AA[\w-]{32,33}|(?<=/)bot\d{8,10}:[\w-]{34,35}"  # Telegram.
    r"|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,38}(?<![a-z_]{12})"  # Discord.
    r"|[A-Za-z\d]{52}JQQJ9[A-Za-z\d]{27,31}|[A-Za-z\d]{76}AZDO[A-Za-z\d]{4}"  # Azure.
    r"|[a-z\d]{36}NRAL|00D[A-Za-z\d]{12}![\w.]{80,}+"  # New Relic and Salesforce.
    r"|A3-[A-Z\d]{6}(?:-[A-Z\d]{5,11}){4,5}|API-[A-Z\d]{26}"
    r")(?![A-Za-z\d])"
    r"|\$(?:2[abxy]\$\d\d|[15689y]|apr1|argon2id?)\$[\w./+=,$-]{20,}+",  # A password's hash.
    re.A,
)
#: A short prefix and a long random body. Most providers use this form so that scanners can find
#: their keys.
_ANY_PREFIX = lazy_pattern(
    r"(?<![\w/+.#-])(?!sha\d)(?:[A-Za-z\d]{2,12}_|[a-z]{2,8}-){1,3}"
    r"(?P<body>(?=[a-z\d]{0,32}[A-Z])(?=[A-Z\d]{0,32}[a-z])[A-Za-z\d]{30})[\w-]*+(?![+/])",
    re.A,
)
#: A key that is attached to a word such as "token".
_AFTER_WORD = lazy_pattern(r"(?i:secret|token|api_?key)[-_.](?P<body>[A-Za-z\d]{24,}+)")
#: Only a run of at least twenty characters without a space can contain a key.
_LONG_RUN = lazy_pattern(r"[\w.~+/=:$!,-]{20,}+", re.A)
#: Most such runs are paths and identifiers, which this quick test rules out.
_MAY_BE_KEY = lazy_pattern(r"\d|[A-Z][a-z]?[A-Z]|[a-z]{17}")
_PRIVATE_KEY = lazy_pattern(
    r"-----? ?BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----?"
    r"(?:(?:[^-]|-(?!---)){0,20000}+-----? ?END [A-Z\d ]{0,50}-----?"
    # If the END line is missing, match for as long as the text looks like a key.
    r"|(?:(?:\s|\\[nr]|[\"'+,>#]){0,40}+(?:[A-Za-z\d+/=]{16,}+|(?:Proc-Type|DEK-Info): \S+))++)"
    r"|Private-Lines: \d+(?:\s+[A-Za-z\d+/=]{16,}+)++"
)
#: `-----BEGIN` in Base64, and then `PRIVATE KEY` at any of its three offsets.
_ENCODED_KEY = lazy_pattern(
    r"LS0tLS1CRUdJT[\w+/]{0,20}?(?:UFJJVkFURS|BSSVZBVEUg|QUklWQVRF)[\w+/=]++"
)


def find(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text or "Private-Lines" in text:
        yield from (key.span() for key in _PRIVATE_KEY.finditer(text))
    for run in _LONG_RUN.finditer(text):
        if _MAY_BE_KEY.search(run[0]):
            yield from _keys(text, *run.span())


def _keys(text: str, start: int, end: int) -> Iterator[Span]:
    for shape in (_EXACT, _ENCODED_KEY):
        yield from (key.span() for key in shape.finditer(text, start, end))
    for key in _PREFIXED.finditer(text, start, end):
        if is_unlike_words(key["body"].partition("/")[0]) or is_random(key["body"][:24]):
            yield key.span()
    yield from (k.span("body") for k in _AFTER_WORD.finditer(text, start, end) if is_key(k["body"]))
    yield from (k.span() for k in _ANY_PREFIX.finditer(text, start, end) if is_random(k["body"]))

"""Finds secrets by their position in a URL, an HTTP request, a shell command or SQL."""

import re
from collections.abc import Iterator
from functools import cache

from fourfold.text.secrets.patterns import lazy_pattern
from fourfold.text.secrets.values import Span, Value, value_at

#: The rest of one command, which a backslash may carry over to the next line.
_ARGUMENTS = r"(?:[^\n|;&]|\\\r?\n){0,300}?(?<=\s)"
_QUOTE = r"[\"']?"
_NO_FLAG = r"(?![\s-])"

#: Patterns whose group `secret` is the secret. Each is tried only on a text that contains one of
#: the words in its key. Repeats are bounded or possessive, so the time stays linear.
_CAPTURING_RULES = {
    ("://",): (
        r"://[^\s:/?#\"'<>]{0,200}+:(?!\d{1,5}[?#/])(?P<secret>[^\s/]{1,2000}"
        r"|(?![/\d])[^\s@\"'<>]{1,100}+)@(?=[\w\[$<{/])",
        r"://(?P<secret>(?=[A-Za-z_-]{0,99}\d)[\w-]{24,2000}+):?@",
        r"(?i)[?&](?:sig|signature|x-(?:amz|goog)-signature|key|code)="
        r"(?P<secret>(?=[a-z_-]{0,40}\d)[\w%+/=.-]{16,}+)",
    ),
    ("hook",): (
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|hooks\.zapier\.com/hooks/catch"
        r"|discord(?:app)?\.com/api/webhooks|\.office\.com/webhook(?:b2)?)/"
        r"(?P<secret>[\w/@-]{12,}+)",
    ),
    ("@tcp(", "@unix("): (r"(?<![\w.-])[\w.-]{1,64}+:(?P<secret>\S{1,200}?)@(?:tcp|unix)\(",),
    ("jdbc:oracle", "sqlplus"): (
        r"(?:jdbc:oracle:\w{1,8}:|sqlplus (?:-\w+ )?)\w{1,64}+/(?P<secret>[^\s@]{1,200}+)",
    ),
    ("_auth=", "_auth: "): (r"_AUTH(?:=|: )[\"']?\w{1,64}+[:/](?P<secret>[^\s\"'`]{4,}+)",),
    ("identified by", "redis"): (
        r"(?:(?i:\bidentified by)|\bAUTH(?: default)?) "
        r"(?P<secret>(?=[A-Za-z_]{1,40}\d)[\w#$!@]{6,}+)",
    ),
    ("authorization",): (
        r"(?i)authorization[\"'\]]{0,2} ?[:=,] ?[\"']?(?:basic|token|bearer|api-?key|key|bot|ssws) "
        r"(?P<secret>(?-i:(?=.[a-z_-]{0,99}[A-Z\d])(?![A-Z_]+\b))[\w+/=.~:-]{8,}+)",
    ),
    ("bearer",): (r"(?i)\bbearer:? +(?P<secret>(?=[a-z_.-]{0,99}\d)[\w+/=.~%-]{16,}+)",),
    ("session", "sid="): (
        r"(?i)(?:session(?:_?id)?|sessid|\bsid)=(?P<secret>(?=[a-z_.-]{0,40}\d)[\w%+/=.-]{16,}+)",
    ),
    ("<password",): (r"(?i)<password[^<>]{0,99}><!\[CDATA\[(?P<secret>[^\n]{1,200}?)\]\]>",),
    ("curl", "http "): (
        rf"\b(?:curl|http) {_ARGUMENTS}(?:-u ?|(?:--(?:proxy-)?user|-a|--auth)[ =])"
        r"(?:([\"'])[^\s:]{0,100}+:(?P<secret>(?:(?!\1)[^\n]){1,200}+)"
        r"|[^\s:]{1,100}+:(?P<bare>[^\s\"'`]++))",
    ),
    ("--password-stdin", "chpasswd", "sudo -s", "--with-token"): (
        r"\b(?:echo|printf) (?:-n )?[\"']?(?:\w{1,40}:(?=[^|\n]{1,200}\| ?(?:sudo )?chpasswd))?"
        r"(?P<secret>[^\s|]{1,200}?)[\"']? ?\|[^\n|]{0,200}?"
        r"(?:--password-stdin|chpasswd|sudo -S|--with-token)",
    ),
}
#: Patterns for which the secret is the value that follows the match.
_PREFIX_RULES = {
    ("mysql", "mariadb", "7z"): (
        rf"\b(?:mysql(?:dump|admin|import|check|sh)?|mariadb(?:-\w{{1,9}})?|7za?) {_ARGUMENTS}"
        rf"-p{_NO_FLAG}",
    ),
    ("login", "mongo", "psexec"): (
        r"\b(?:(?:docker|podman|buildah|skopeo|nerdctl|oras|crane|registry|oc|az|acr|cf|fly) login"
        r"|(?i:psexec(?:\.exe)?)"
        rf"|mongo(?:sh|dump|restore|export|import)?) {_ARGUMENTS}-p[ =]?{_NO_FLAG}",
    ),
    ("sshpass",): (rf"\bsshpass -p ?{_NO_FLAG}",),
    ("redis-cli", "valkey-cli"): (rf"\b(?:redis|valkey)-cli {_ARGUMENTS}-a {_NO_FLAG}",),
    ("sqlcmd", "bcp ", "zip ", "mosquitto_", "ipmitool"): (
        rf"\b(?:sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool) {_ARGUMENTS}-P ?{_NO_FLAG}",
    ),
    ("ldap",): (rf"\bldap(?:search|add|modify|delete|passwd|whoami) {_ARGUMENTS}-w {_NO_FLAG}",),
    ("openssl",): (rf"\bopenssl {_ARGUMENTS}(?:pass:|-k {_NO_FLAG})",),
    ("smbclient",): (rf"\bsmbclient {_ARGUMENTS}-U ?{_QUOTE}[^\s%]{{1,64}}+%",),
    ("htpasswd",): (
        r"\bhtpasswd (?=(?:-\w{1,6} )?-\w{0,5}b)(?:(?=-\w{0,5}n)(?:-\w{1,6} ){1,4}+"
        r"|(?:-\w{1,6} ){1,4}+\S{1,200}+ )\S{1,64}+ ",
    ),
    ("ssh-keygen",): (rf"\bssh-keygen {_ARGUMENTS}-[NP] {_NO_FLAG}",),
    ("create secret",): (r"--from-literal[ =][\"']?[\w.-]{1,100}+=",),
    ("rabbitmqctl",): (r"\brabbitmqctl (?:add_user|change_password) \S{1,64}+ ",),
    ("securestring",): (r"(?i)\bConvertTo-SecureString (?:-String )?(?=[\"'])",),
    ("gh secret",): (rf"\bgh secret set {_ARGUMENTS}(?:-b|--body)[ =]?{_NO_FLAG}",),
    ("identified",): (
        r"(?i)\bidentified (?:with \w{1,40} )?by (?:password )?(?=['\"])",
        r"\bIDENTIFIED BY (?!PASSWORD|RANDOM|VALUES)",
    ),
    ("password",): (
        r"(?i)\b(?:create|alter) (?:user|role)\s[^;]{1,200}?\spassword\s{1,9}(?=E?')",
        r"(?i)\bset password for \S{1,100}+ ?= ?(?:password\()?(?=')",
        r"\bPASSWORD ?\(?(?=')",
        r"\b(?:machine \S{1,200}+|default)\s{1,20}login \S{1,200}+\s{1,20}password ",
    ),
    ("basicauth", "credential(", "auth=(", ".login("): (
        r"(?:BasicAuth\w{0,12}|NetworkCredential|auth=|\.login)\(([\"'])[^\"'\n]{0,100}+\1, ?"
        r"(?=[\"'])",
    ),
}
#: Words that follow a flag in a sentence about a command, as in "docker login -p option".
_PROSE_WORDS = lazy_pattern(r"flag|option|argument|and|or|is|to|for|with|the|pass(?:word)?", re.I)


def find(text: str, lowered: str) -> Iterator[Span]:
    for word, captures, rule in _rules():
        if word in lowered:
            yield from (_captured_spans if captures else _following_spans)(rule, text)


def _captured_spans(rule: re.Pattern[str], text: str) -> Iterator[Span]:
    for match in rule.finditer(text):
        group = "secret" if match["secret"] else "bare"
        if not Value(*match.span(group), match[group], quoted=True).is_placeholder:
            yield match.span(group)


def _following_spans(rule: re.Pattern[str], text: str) -> Iterator[Span]:
    done = 0
    for match in rule.finditer(text):
        value = value_at(text, match.end()) if match.end() >= done else None
        if (
            value
            and not value.is_placeholder
            and (value.quoted or not _PROSE_WORDS.fullmatch(value.text))
        ):
            start, done = (value_at(text, match.end(), whole=True) or value).span
            yield start, done


@cache
def _rules() -> list[tuple[str, bool, re.Pattern[str]]]:
    return [
        (word, table is _CAPTURING_RULES, lazy_pattern(source))
        for table in (_CAPTURING_RULES, _PREFIX_RULES)
        for words, sources in table.items()
        for word in words
        for source in sources
    ]

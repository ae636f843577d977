"""The shape layer: text is secret because it looks like a credential.

A pattern runs only if its hint, a plain substring, is in the text. Each starts with a literal,
which the regex engine skips to, and none can backtrack over more than a bounded stretch.
"""

import re
from collections.abc import Iterator
from functools import cache

from . import pairs
from .keys import is_reference, words
from .mask import Span, fold, mask_spans

_KEY = r"[a-z0-9_-]"
_VALUE = (
    r"""['"]?(\{\{[^{}\n]{0,200}\}\}|(?<=")[^"\n]{1,200}(?=")|(?<=')[^'\n]{1,200}(?=')"""
    r"""|[^\s'"-][^\s'"]*+)"""
)
_ARGUMENT = f"[ =]{_VALUE}"
_USER = r"""(?:\{\{[ \w.]{1,60}\}\}|[^\s/:'"])"""
_HAS_DIGIT = r"(?=[a-z_-]{0,60}+\d)"


def _prefixed(prefix: str, rest: str) -> tuple[str, str]:
    """Match a vendor's key, but not the same letters within a name."""
    literal = re.escape(prefix)
    return prefix, rf"({literal}(?<![a-z0-9_.-]{literal}){rest})"


# Apprise and Shoutrrr put a service's token where another URL has its host or path.
_NOTIFIER = "|".join(
    rf"(?<=\b{scheme}://)"
    for scheme in words(
        """apprise apprises bark barks discord gchat googlechat gotify gotifys guilded join line
        mailgun mattermost mmost mmosts msteams notica opsgenie pbul pover prowl psafer psafers
        pushbullet pushdeer pushed pushover pushy rocketchat schan sendgrid slack spush teams
        techulus webex wxteams zulip"""
    )
)

_BEFORE_CODE = "|".join(
    f"(?<={word}code is)"
    for word in ("door ", "gate ", "alarm ", "lock ", "access ", "pin ", "pass")
)

# (hint, pattern on folded text whose first group is the credential)
_IN_URLS = (
    ("@", rf"://({_USER}{{0,200}}+:(?!\d{{1,5}}[/?])[^\s'\"]{{1,200}}|[^\s/@:'\"]{{1,200}}+)@"),
    ("://", rf"://(?:{_NOTIFIER})([^\s'\"]++)"),
    ("/webhook/", rf"/api/webhook/({_KEY}++)"),
    ("/webhooks/", rf"/api/webhooks/\d++/({_KEY}++)"),
    ("hooks.", r"hooks\.(?:nabu\.casa|slack\.com/services)/([\w/=%-]++)"),
    ("/with/key/", rf"/with/key/({_KEY}++)"),
    ("/api/hls/", r"/api/hls/([0-9a-f]{16,}+)"),
    ("/pairingqr?", rf"/pairingqr\?({_KEY}++)"),
    ("/api/", rf"/api/({_HAS_DIGIT}{_KEY}{{10,64}}+)/(?:lights|groups|sensors|scenes|rules)\b"),
    ("/api/push/", rf"/api/push/({_KEY}{{10,}}+)"),
    ("hc-ping.com/", rf"hc-ping\.com/({_KEY}++)"),
    *(
        (path, rf"{re.escape(path)}({_KEY}{{6,}}+)")
        for path in words(
            """//ntfy.sh/ api.day.app/ sctapi.ftqq.com/ /bot/v2/hook/ afraid.org/u/
            afraid.org/dynamic/update.php?"""
        )
    ),
    ("/webhookb2/", r"/webhookb2/([\w@/-]++)"),  # Microsoft Teams
    (":744", r":744[17]/(\w{16}+)\b"),  # a UniFi Protect stream
    ("/forecast/", rf"/forecast/({_HAS_DIGIT}[a-z0-9]{{32,}}+)/"),
    ("/published/", rf"/published/\d/({_KEY}{{32,}}+)"),  # an iCloud calendar
    ("/private-", r"/private-([0-9a-f]{16,}+)"),
)
_ANYWHERE = (
    ("bearer", r"bearer(?: |%20)((?=[a-z._~+/-]{0,19}+[0-9]|[\w.~+/-]{20})[\w.~+/=-]{6,}+)"),
    ("eyj", rf"(eyj(?<![a-z]eyj){_KEY}{{12,}}+(?:\.{_KEY}++){{0,4}}+)"),
    (":aa", rf":(?<=\d{{6}}:)(aa{_KEY}{{30,}}+)"),  # a Telegram bot
    (" --", rf" --(?:[a-z]{{1,12}}-)?(?:password|passwd|pass|token|secret|api-?key){_ARGUMENT}"),
    ("-", r"-(?<=(?<![\w-])\d{3}-)(\d\d-\d{3})(?![\w-])"),  # a HomeKit pairing code
    ("password is", r"password is:? ['\"]?((?=[^\s\d]{0,40}+\d)[^\s'\"]{5,}[^\s'\".,])"),
    ("pin is", r"pin is(?<![a-z]pin is):? (\d{4,})"),
    ("code is", rf"code is(?:{_BEFORE_CODE}):? (\d{{4,}})"),
    ("wifi:", r"wifi:(?:[a-z]:[^;\n]{0,64}+;){0,4}p:((?:\\;|[^;\n]){1,128}+);"),  # a QR code
    _prefixed("hmro_", rf"{_KEY}{{20,}}+"),
    _prefixed("sk-", rf"{_HAS_DIGIT}{_KEY}{{20,}}+"),
    _prefixed("sk_live_", r"[a-z0-9]{16,}+"),
    _prefixed("gh", r"[pousr]_[a-z0-9]{30,}+"),
    _prefixed("github_pat_", r"\w{30,}+"),
    _prefixed("glpat-", rf"{_KEY}{{20,}}+"),
    _prefixed("xox", rf"[abeprs]-{_KEY}{{10,}}+"),
    _prefixed("aiza", rf"{_KEY}{{35}}(?!{_KEY})"),
    _prefixed("akia", r"[a-z0-9]{16}\b"),
    _prefixed("ya29.", rf"{_KEY}{{20,}}+"),
    _prefixed("gocspx-", rf"{_KEY}{{20,}}+"),
    _prefixed("tskey-", rf"{_KEY}{{20,}}+"),
)


def _after_user(separator: str) -> str:
    return rf""" (?:-u ?|--user[ =])['"]?[^\s{separator}'"]{{1,100}}+{separator}([^\s'"]++)"""


# (program, pattern): a short option means a password only to certain programs.
_IN_COMMANDS = (
    ("curl ", _after_user(":")),
    ("curl ", rf" (?:-b|--cookie)(?= \S{{1,60}}=){_ARGUMENT}"),
    *((program, _after_user("%")) for program in ("net ", "smbclient", "rpcclient", "winexe")),
    ("lftp", _after_user(",")),
    ("sshpass", rf"sshpass -p ?{_VALUE}"),
    *(
        (program, rf" -p(?! \d{{4}}\b){_ARGUMENT}")
        for program in ("mosquitto_", "ipmitool", "docker login")
    ),
    *((program, rf" -p(?!3306\b){_VALUE}") for program in ("mysql", "mariadb", "7z ")),
    *((program, rf" -pw{_ARGUMENT}") for program in ("plink", "pscp")),
    ("redis-cli", rf" -a{_ARGUMENT}"),
    ("snmp", rf" -[cax](?! (?:public|sha|md5|aes|des)\b){_ARGUMENT}"),
    ("nmcli", rf" (?:password|wifi-sec\.psk){_ARGUMENT}"),
    ("sudo -s", rf"echo (?=[^|\n]{{1,200}}+\| ?sudo -s){_VALUE}"),
)
_YAML_KEY = re.compile(r"^([ \t-]{0,80}+)\w{1,80}+:\s", re.MULTILINE)
_SHORTEST = 12
_PEM_START = re.compile(r"-----BEGIN [A-Z0-9 ]{0,40}(?:KEY|CERTIFICATE)[A-Z ]{0,10}-----")
_GAP = r"""(?:[\s'"#]|\\[rn])*+"""
_PEM_LINE = re.compile(
    rf"{_GAP}([A-Za-z0-9+/=]{{16,}}+|[A-Za-z0-9+/=]++(?={_GAP}-----END)"
    r"|(?:Proc-Type|DEK-Info): [\w,-]++)"
)

_compile = cache(re.compile)


def mask(text: str, *, in_yaml: bool = False) -> str:
    """Mask all that has a credential's shape: the shape layer's one entry point."""
    has_pairs = (
        ":" in text or "=" in text or "</" in text or "ot " in text or "%3" in text or "n [" in text
    )
    if len(text) < _SHORTEST and not has_pairs:
        return text
    folded = fold(text)
    spans = list(pairs.find(text, folded, in_yaml=in_yaml)) if has_pairs else []
    if len(text) >= _SHORTEST:
        for hint, pattern in _ANYWHERE + _IN_URLS if "/" in text else _ANYWHERE:
            if hint in folded:
                spans += _matches(pattern, text, folded)
        if " -" in folded or "nmcli" in folded:
            spans += _in_commands(text, folded)
        if "-----begin" in folded:
            spans += _pem_lines(text)
    return mask_spans(text, spans) if spans else text


def _matches(pattern: str, text: str, folded: str) -> Iterator[Span]:
    for match in _compile(pattern).finditer(folded):
        start, end = match.span(1)
        if not is_reference(text[start:end]):
            yield start, end


def _in_commands(text: str, folded: str) -> Iterator[Span]:
    """Look in each YAML entry for the options of the programs that it names, and of no other."""
    if not (named := [pair for pair in _IN_COMMANDS if pair[0] in folded]):
        return
    for start, end in _entries(folded, {program for program, _ in named}):
        entry = folded[start:end]
        for pattern in (pattern for program, pattern in named if program in entry):
            found = _matches(pattern, text[start:end], entry)
            yield from ((start + first, start + last) for first, last in found)


def _entries(folded: str, programs: set[str]) -> Iterator[Span]:
    """Split at YAML keys. Under a program, a deeper line is part of its command, key or not."""
    start, seen, depth, is_command = 0, 0, -1, False
    for key in _YAML_KEY.finditer(folded):
        is_command = is_command or any(name in folded[seen : key.start()] for name in programs)
        seen = key.start()
        if not is_command or len(key[1]) <= depth:
            yield start, seen
            start, depth, is_command = seen, len(key[1]), False
    yield start, len(folded)


def _pem_lines(text: str) -> Iterator[Span]:
    """Find a PEM body line by line, so that one with its end cut off is found too."""
    for header in _PEM_START.finditer(text):
        position = header.end()
        while line := _PEM_LINE.match(text, position):
            yield line.span(1)
            position = line.end()

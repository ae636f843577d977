"""Passwords on command lines, where nothing but their place or their look tells them."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from . import codes
from .generated import may_be_password
from .keys import is_entity_id, is_reference
from .mask import Span

_VALUE = (
    r"""['"]?(\{\{[^{}\n]{0,200}\}\}|(?<=")[^"\n]{1,200}(?=")|(?<=')[^'\n]{1,200}(?=')"""
    r"""|[^\s'"-][^\s'"]*+)"""
)
_ARGUMENT = f"[ =]{_VALUE}"


def _after_user(separator: str) -> str:
    return rf""" (?:-u ?|--user[ =])['"]?[^\s{separator}'"]{{1,100}}+{separator}([^\s'"]++)"""


# (program, pattern): these options take a password, which may be a plain word.
_OPTIONS = (
    (" --", rf" --(?:[a-z]{{1,12}}-)?(?:password|passwd|pass|token|secret|api-?key){_ARGUMENT}"),
    ("curl ", _after_user(":")),
    ("curl ", rf" (?:-b|--cookie)(?= \S{{1,60}}=){_ARGUMENT}"),
    *((program, _after_user("%")) for program in ("net ", "smbclient", "rpcclient", "winexe")),
    (" -u ", rf" -u \S{{1,64}}+ -p(?! \d{{1,5}}\b){_ARGUMENT}"),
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
# Where a command stands in other text: as the log words a failure, or by how it begins.
_STARTS = {
    "command": r"command(?: failed)?(?: \(with return code -?\d+\))?: [`'\"]?(?=[^\s'\"]+ )",
    "command '[": r"command '\[",
    "for command": r"for command:? [`'\"]?(?=\S+ )",
    "python": r"python3? (?=\S+\.py )",
    ".sh ": r"\.sh (?<=\w\.sh )",
    "input text": r"input text ",
}
_LINE = re.compile(r"[^\n`]{0,2000}+")
_ARGUMENTS = re.compile(
    r"""\{\{.{0,300}?\}\}|\{%.{0,300}?%\}|\w+://\S++|([^\s'"`=:,;|<>(){}\\]++)"""
)
_PATH_OR_OPTION = re.compile(
    r"[-/~.$\[]|.*\.(?:py|sh|txt|log|json|yaml|jpg|png|mp[34]|local|lan)\Z|[\w.-]+/|\w+@[\w.-]+\Z"
)
_EMAIL = re.compile(r"[\w.+-]+@[\w-]+\.[a-z.]{2,}(?<!\.local)(?<!\.lan)")
_PASSWORD_OPTION = re.compile(
    r"-[pPk]|--?(?:[a-z]+-)?(?:pass\w*|pwd?|psk|key|secret|token|auth|pin|code|cred\w*)"
)
_USER = re.compile(r"[a-z]{2,}\.(?!local|lan|home|box)[a-z]{4,}|[a-z]*\d{5,}[a-z]*")
_HOST = re.compile(r"[\d.]{7,15}|[\w-]+\.(?:local|lan|home|box)|\[ip")
# These read a login from what is piped into them.
_ASKS_LOGIN = re.compile(r"\| ?(?:telnet|su|chpasswd|cryptsetup|ssh|nc \S+ 23)\b")
_SSH_PORT = re.compile(r"\b(?:ssh|scp) (?:[^|;&]{0,200} )?-[pP] \Z")
_FOLLOWS = re.compile(r"""[^;|&\s]['"]? ++['"]?\Z|['"], ?['"]\Z""")
_VERB = re.compile(
    r"(?i)re(?:boot|start|load)|shutdown|power\w*|status|enable|disable|logout|toggle"
)
# A remote types a code one key at a time.
_DIGIT_KEY = r"(?:[A-Za-z]{3,7}_?)?\d"
_DIGIT_KEYS = re.compile(
    rf"""command['"]?:[\s\['"-]{{1,80}}+({_DIGIT_KEY}(?:[\s'",-]{{1,80}}+{_DIGIT_KEY}\b){{3,7}})(?![\w.])"""
)

_compile = cache(re.compile)


def find(text: str, folded: str) -> Iterator[Span]:
    """Yield the passwords of the commands that stand somewhere in a text."""
    if " -" in folded or "nmcli" in folded:
        yield from _in_options(text, folded)
    if "command" in folded:
        for keys in _DIGIT_KEYS.finditer(folded):
            yield from (key.span() for key in _compile(_DIGIT_KEY).finditer(text, *keys.span(1)))
    for hint, pattern in _STARTS.items():
        done = 0
        for start in _compile(pattern).finditer(folded) if hint in folded else ():
            if start.end() >= done and (line := _LINE.match(text, start.end())):
                done = line.end()
                yield from arguments(text, line.span())


def may_take_arguments(value: str) -> bool:
    """Tell a command line, or `text:` and what to type, from the name of a remote's button."""
    return (" " in value or ":" in value) and not value.startswith(("b64:", "raw:"))


def types_code(buttons: Sequence[object]) -> bool:
    """Tell whether a list of a remote's buttons spells a code."""
    return (
        sum(bool(_compile(_DIGIT_KEY).fullmatch(str(each).strip())) for each in buttons[:12]) >= 4
    )


def arguments(text: str, span: Span) -> Iterator[Span]:
    """Yield each argument of a command that may be a password or a code."""
    earlier = previous = ""
    asks_login = _ASKS_LOGIN.search(text, *span) is not None
    for match in _ARGUMENTS.finditer(text, *span):
        value = match[1] or ""
        if value and not (_PATH_OR_OPTION.match(value) or is_entity_id(value)):
            if value.isdigit():
                is_secret = codes.is_telling(value) and previous not in ("sleep", "--port")
                is_secret &= not previous.endswith("codesend")  # a 433 MHz remote's button
                is_secret &= not _SSH_PORT.search(text, span[0], match.start())
            else:
                is_placed = _FOLLOWS.search(
                    text, max(0, match.start() - 4), match.start()
                ) and _is_placed(value, previous, earlier, asks_login)
                is_secret = bool(is_placed) or may_be_password(value)
            if is_secret:
                yield match.span(1)
        earlier, previous = previous, value


def _is_placed(word: str, previous: str, earlier: str, asks_login: bool) -> bool:
    """Tell whether even a plain word stands where a password does."""
    if previous in ("admin", "root"):
        return True
    if len(word) < 6 or "_" in word or _VERB.fullmatch(word):
        return False
    follows_user = (previous.isalnum() and _HOST.fullmatch(earlier)) or (
        earlier.endswith((".py", ".sh")) and _USER.fullmatch(previous)
    )
    is_typed = asks_login and previous == "echo"
    return bool(
        follows_user
        or is_typed
        or _EMAIL.fullmatch(previous)
        or _PASSWORD_OPTION.fullmatch(previous)
    )


def _in_options(text: str, folded: str) -> Iterator[Span]:
    """Look in each YAML entry for the options of the programs that it names, and of no other."""
    if not (named := [pair for pair in _OPTIONS if pair[0] in folded]):
        return
    programs = {program for program, _ in named}
    for start, end in _entries(folded, programs):
        entry = folded[start:end]
        for pattern in (pattern for program, pattern in named if program in entry):
            for match in _compile(pattern).finditer(entry):
                first, last = start + match.start(1), start + match.end(1)
                if not is_reference(text[first:last]):
                    yield first, last


def _entries(folded: str, programs: set[str]) -> Iterator[Span]:
    """Yield the YAML entries that name a program. A deeper line is part of one, key or not."""
    places = sorted(m.start() for name in programs for m in re.finditer(re.escape(name), folded))
    done = 0
    for place in places:
        if place < done:
            continue
        start = folded.rfind("\n", done, place) + 1 or done
        while not (key := _YAML_KEY.match(folded, start)) and start > done:
            start = folded.rfind("\n", done, start - 1) + 1 or done
        depth = len(key[1]) if key else -1
        later = _YAML_KEY.finditer(folded, place + 1)
        done = next((each.start() for each in later if len(each[1]) <= depth), len(folded))
        yield start, done

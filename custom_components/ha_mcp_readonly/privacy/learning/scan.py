"""What one ordinary YAML file says about credentials."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .. import chosen, config_text, generated, keys, personal
from ..codes import Near
from ..config_lines import read_lines
from ..keys import Kind
from ..mask import Detail
from ..outline import Outline, outline
from . import blueprints, parsing
from .parsing import Use

_NUMBER_HELPER = re.compile(r"(?:input_)?number\.\w+")
_NAMING_KEY = re.compile(r"topic|platform|domain|integration")
# What a template entity or a helper makes its state and attributes of.
_COMPUTED = keys.words("state value_template variables attributes initial options")
_IN_BRACES = re.compile(rf"[{{,] ?(?:{'|'.join(sorted(_COMPUTED))}):")
_WORD = re.compile(r"[a-z0-9]{6,}")


@dataclass(frozen=True, slots=True)
class Scan:
    """Each pair is a key and a value."""

    uses: set[Use] = field(default_factory=set)
    inline: set[tuple[str, str]] = field(default_factory=set)
    """Credentials that are written straight into it. A log may quote them."""
    inputs: set[tuple[str, str | None]] = field(default_factory=set)
    given: set[tuple[str, str]] = field(default_factory=set)
    lock_numbers: set[str] = field(default_factory=set)
    """The number helpers that are used beside a lock."""
    ids: set[str] = field(default_factory=set)
    networks: set[str] = field(default_factory=set)
    """The names of Wi-Fi networks, which a message may give with nothing to tell them by."""
    words: set[str] = field(default_factory=set)
    """What it uses openly, as in a topic."""
    names: set[str] = field(default_factory=set)
    """Its keys and names that look like chosen passwords, in lower case."""


def scan(text: str) -> Scan:
    """Read a file's text, which may be broken."""
    outlined = outline(text, list(read_lines(text, is_yaml=True)))
    found = Scan(inputs={*blueprints.input_keys(text)}, given={*blueprints.given_inputs(text)})
    found.inline.update(_inline(text, outlined))
    for line, key, block in outlined:
        written = text[slice(*line.whole)]
        if "!" in written:
            is_computed = block.key in _COMPUTED or key in _COMPUTED or _IN_BRACES.search(written)
            in_run = bool(is_computed or block.routine) and not line.is_comment
            found.uses.update(parsing.uses(written, key, in_run=in_run))
        if "ssid" in written or "WIFI:" in written:
            details = personal.find(written)
            found.networks.update(written[a:b] for a, b, sort in details if sort is Detail.NETWORK)
        if "number." in written and block.near is Near.LOCK:
            found.lock_numbers.update(_NUMBER_HELPER.findall(written))
        if len(line.value) >= 20 and keys.holds_id(keys.kind_of(key), line.value.replace(" ", "")):
            found.ids.update(generated.HEX_ID.findall(line.value))
        if _NAMING_KEY.search(key) and "!" not in written:
            found.words.update(_WORD.findall(line.value.lower()))
        named = line.value.split() if chosen.is_naming(key) and not line.is_comment else ()
        found.names.update(word.lower() for word in (key, *named) if chosen.looks_chosen(word))
    return found


def _inline(text: str, outlined: Outline) -> Iterator[tuple[str, str]]:
    for line, _, block in outlined:
        if line.is_comment or not line.value:
            continue
        if "{" not in line.value and line.key and keys.kind_of(line.key) is Kind.PLAIN:
            continue
        for key, value in parsing.pairs_on(text[slice(*line.whole)]):
            is_signal = keys.kind_of(key) is Kind.CODE and block.near is Near.SIGNAL
            if not is_signal and parsing.is_sure_credential(key, value):
                yield key, value
    for span, key, is_sure in config_text.in_context(text, outlined):
        if is_sure:
            yield key, text[slice(*span)]

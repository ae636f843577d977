"""Masks data, states and files from the home, where a key or an entity tells what a value is.

Four layers decide on credentials, each in a module with one entry point: `origin.is_secret`,
`keys.hides`, `shapes.mask` and `values.mask`. The gate applies them to all that leaves. Redact
earlier what is searched or cut, and what only its key or its entity gives away.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from . import (
    codes,
    commands,
    config_text,
    foreign,
    generated,
    keys,
    location,
    origin,
    overview,
    personal,
)
from .free_text import TextRedactor
from .keys import Kind
from .mask import ANY_MASK, MASK, mask_spans
from .pieces import in_pieces
from .plain import Scalar, simplify
from .snapshot_files import is_snapshot_text
from .structure import NO_VALUE, Walk, strings_in

__all__ = ["MASK", "Redactor"]

_INI_SUFFIXES = (".ini", ".conf", ".cfg", ".toml", ".properties", ".env")
_SOURCE_SUFFIXES = (".py", ".js", ".css", ".html")


class Redactor(TextRedactor):
    """Masks credentials and, unless they are shared, personal details."""

    __slots__ = ()

    def for_run(self, traces: Iterable[Mapping[str, Any]]) -> Redactor:
        """Return a redactor that masks in all of a run what is masked anywhere in its traces."""
        return self.also_masking(self.masked_in_run(traces))

    def masked_in_run(self, traces: Iterable[Mapping[str, Any]]) -> dict[str, str]:
        """Return each value that is masked somewhere in these traces, with its mask."""
        caught: dict[str, str] = {}
        catcher, traces = replace(self.fresh(), _caught=caught), list(traces)
        words = " ".join(strings_in([trace.get("config") for trace in traces])).lower()
        about = "lock" if codes.names_lock(words) else ""
        for trace in traces:
            Walk(catcher, self._knowledge, about).copy(trace, None, Kind.PLAIN)
        return caught

    def data(self, value: object, key: str | None = None) -> Any:
        """Return a redacted deep copy in strict JSON types. `key` is what it stands under."""
        kind = keys.kind_of(key) if key else Kind.PLAIN
        return Walk(self, self._knowledge).copy(value, key, kind)

    def foreign(self, value: object) -> Any:
        """Copy another integration's diagnostics or options: keys, numbers and plain words."""
        return foreign.plain_only(self.data(value), self._is_id)

    def message(self, text: str) -> str:
        """Redact what a run wrote, in which any number may be a code that passed through it."""
        return self._without(text, codes.in_note(text, ""))

    def overview(self, config: Any) -> Any:
        """Leave the free text out of a redacted definition, for a file that gives an overview."""
        return overview.of_definition(config, self._is_name)

    def overview_error(self, text: str) -> str:
        """Do the same for an error's text."""
        return overview.of_error(self.text(text), self._is_name)

    def overview_state(self, entity_id: str, state: str) -> str:
        """Do the same for a redacted state."""
        is_measured = self._knowledge.is_measured(entity_id)
        return overview.of_state(entity_id, state, is_measured=is_measured)

    def debug_record(self, text: str) -> str:
        """Redact a debug record of the log, in which integrations dump what they send."""
        text = self.text(text)
        return self._counted(text, mask_spans(text, generated.in_dump(text, self._is_id)))

    def state(self, entity_id: str, value: str) -> str:
        """Redact an entity's present or past state."""
        if value in NO_VALUE:
            return value
        kind = self._knowledge.kind_of_entity(entity_id)
        if kind is Kind.SECRET or self._knowledge.is_copy(entity_id, value):
            return self.masked(value)
        return str(self.scalar(value, kind))

    def copied_secrets(self, entity_id: str) -> frozenset[str]:
        """Return the secrets that an entity's whole state may be a copy of."""
        knowledge = self._knowledge
        return knowledge.copyable if knowledge.is_computed(entity_id) else frozenset()

    def attributes(self, entity_id: str, attributes: Mapping[str, Any]) -> dict[str, Any]:
        """Redact an entity's present or past attributes."""
        held = self._knowledge.kind_of_entity(entity_id)
        about = "lock" if held is Kind.NOTE and codes.is_about_codes(entity_id) else entity_id
        copied = Walk(self, self._knowledge, about).copy(attributes, "attributes", Kind.PLAIN, held)
        return copied if isinstance(copied, dict) else {}

    def note(self, entity_id: str, text: str) -> str:
        """Redact the text of a calendar's event or a list's item."""
        return self._without(text, codes.in_note(text, entity_id))

    def blurs_moments(self, entity_id: str) -> bool:
        """Whether the second at which an entity changed tells where the home is."""
        return not self.share_location and keys.kind_of_entity(entity_id) is Kind.SUN_TIME

    def moment(self, entity_id: str, time: datetime) -> datetime:
        """Return when an entity changed, as far as that may be shown."""
        return time.replace(second=0, microsecond=0) if self.blurs_moments(entity_id) else time

    def file_text(self, text: str, name: str) -> str:
        """Redact a file, given its path. `!secret` stays visible and lines keep their numbers."""
        if is_snapshot_text(text):
            return self.masked()
        lowered = name.lower()
        # First, while a value that the next step would cut in two is still whole.
        redacted = in_pieces(text, self._without_values)
        is_yaml = not lowered.endswith(_SOURCE_SUFFIXES + _INI_SUFFIXES)
        if not lowered.endswith(_SOURCE_SUFFIXES):
            holds_secrets = lowered.rpartition("/")[2] in origin.SECRET_FILE_NAMES
            redacted = config_text.mask(
                redacted,
                self._knowledge.surely_holds_credential,
                self._spared.values.add,
                is_yaml=is_yaml,
                everything=holds_secrets or name in self._knowledge.secret_files,
            )
        return self._counted(text, self._free_text(redacted, in_yaml=is_yaml))

    def holds_credential(self, entity_id: str) -> bool:
        """Tell whether an entity's state is a credential, by its mode, its name or its digits."""
        return self._knowledge.kind_of_entity(entity_id) in (Kind.SECRET, Kind.HELD_CODE)

    def scalar(self, value: Scalar, kind: Kind) -> Scalar:
        """Redact a JSON scalar that stands under a key of this kind."""
        if value is None or isinstance(value, bool):
            return value
        if kind is not Kind.PLAIN and (shown := self._by_kind(value, kind)) is not None:
            return shown
        if isinstance(value, str):
            return self.text(value)
        if self._in_run and str(value).removesuffix(".0") in self._in_run.masks:
            return self.masked()
        may_be_place = isinstance(value, float) and kind is Kind.PLAIN and not self.share_location
        if may_be_place and location.is_near(value, self._knowledge.position):
            return self._personal(value, Kind.COORDINATE)
        if abs(value) < 100_000 or self._without_values(str(value)) == str(value):
            return value
        return self.masked(value)

    def name(self, name: str, kind: Kind) -> str:
        """Redact a mapping's key. A run's plain words would spoil its structure."""
        if kind is Kind.PLAIN and name in self._knowledge.harmless and not name.isdigit():
            return name
        self.spare(name)
        is_word_of_run = self._in_run and not name.isdigit() and self._in_run.find(name)
        redact = self.also_masking({}) if is_word_of_run else self
        return redact.text(name) if kind is Kind.PLAIN else str(redact.scalar(name, kind))

    def spare(self, name: str) -> None:
        """Note a key or a name, so that it is not taken for a chosen password."""
        if name not in self._knowledge.harmless:
            self._spared.names.update(name.split())

    def is_secret(self, value: object, key: str | None) -> bool:
        """Tell whether a value came in through `!secret`, or is a code known from elsewhere."""
        knowledge = self._knowledge
        if origin.is_secret(value, key, knowledge):
            return True
        if not isinstance(value, str | int):
            return False
        # A trace that was restored from disk has lost the loader's stamps.
        if self._caught is not None and str(simplify(value)) in knowledge.in_runs.get(key, ()):
            return True
        return key != "state" and value in knowledge.words.masks and str(value).isdigit()

    def masked(self, value: object = None) -> str:
        """Count one redaction and return the mask."""
        self._tally.add()
        if self._caught is not None:
            is_text = isinstance(value, str | int | float)
            for each in [str(value)] if is_text else strings_in(value, with_keys=False):
                self._catch(each, MASK)
        return MASK

    def _by_kind(self, value: str | float, kind: Kind) -> str | float | None:
        """Return what to show, or None if the value is judged as any other."""
        text = str(value)
        if keys.hides(kind, text) and not (kind is Kind.CODE and text in self._spared):
            return self.masked(value)
        match kind:
            case Kind.VERSION if len(text) < 16:
                self._spared.values.add(text)
            case Kind.NO_CODE if not isinstance(value, float):
                self._spared.values.add(text)
            case Kind.ID | Kind.TOPIC if keys.holds_id(kind, text):
                self._spared.values.update(generated.HEX_ID.findall(text))
            case Kind.NEAR_LOCK | Kind.DIGITS if spans := list(codes.find(text)):
                return self._without(text, spans)
            case Kind.WRITTEN if spans := list(codes.in_written(text)):
                return self._without(text, spans)
            case Kind.NOTE if isinstance(value, str):
                return self.note("", value)
            case Kind.COMMAND if commands.types_code(text.split(",")):
                return self.masked()
            case Kind.COMMAND if commands.may_take_arguments(text):
                return self._without(text, commands.arguments(text, (0, len(text))))
            case _ if not self.share_location:
                return self._personal(value, kind)
        return None

    def _personal(self, value: str | float, kind: Kind) -> str | float | None:
        if kind is Kind.COORDINATE and isinstance(value, float):
            self._tally.add((rounded := round(value, location.DECIMALS)) != value)
            return rounded
        text = str(value)
        if (detail := personal.whole(value, kind)) and not keys.is_reference(text):
            # A credential in it must not pass for a detail, and a known form keeps its own mask.
            if ANY_MASK.fullmatch(shown := self.text(text)):
                return shown
            return self._counted(text, self._knowledge.numbering.mask(detail, text))
        if not isinstance(value, str):
            return None
        match kind:
            case Kind.COORDINATE:
                return self.text(self._counted(text, location.round_numbers(text)))
            case Kind.SUN_TIME:
                return self.text(self._counted(text, location.to_the_minute(text)))
            case Kind.ADDRESS:
                return self._counted(text, self._without_details(self._free_text(text), True))
        return None

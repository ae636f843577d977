"""What rendering a template came to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .protocol import Fault


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """A result or an error, with what the template read on the way."""

    text: str = ""
    # The length of the whole text, of which `text` may be only the start.
    length: int = 0
    # The result as Home Assistant types it ("21.5" is a float); the text if JSON cannot hold it.
    value: Any = None
    type: str = ""
    # As a template trigger reads the result. A condition wants `text.lower() == "true"`.
    truthy: bool = False

    fault: Fault | None = None
    error: str | None = None
    line: int | None = None
    macro_file: str | None = None
    warnings: Sequence[str] = ()

    # The variables that it uses without setting them. Found only in `Mode.EXAMINE`.
    variables: Sequence[str] = ()
    entities: Sequence[str] = ()
    # The domains whose states it went through, and those that it only counted. "*" is all.
    domains: Sequence[str] = ()
    counted_domains: Sequence[str] = ()
    # Those among all that it read of which something is masked or rounded.
    masked: Sequence[str] = ()
    uses_time: bool = False
    # The least time in seconds that Home Assistant leaves between renders for a domain's changes.
    rate_limit: float | None = None
    milliseconds: float = 0.0

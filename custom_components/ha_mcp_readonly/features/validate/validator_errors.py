"""What Home Assistant's validators say, in words that quote no credential."""

import re
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

import voluptuous as vol

from ...automation.ids import is_template
from ...automation.inert_copy import STAND_IN, is_unresolved
from ...base.answers.fit import clip
from ...base.pacing import async_sized, paced
from ...base.paths import follow
from ...base.problem import Problem, Severity
from ...base.tree import KeyPath, Tag, leaves
from ...ha.validation import keys_meant, single_errors
from ...privacy.mask import MASK
from ...privacy.view import Home

ABOUT_KEY = "key"
"""The kind of problem in which a key is unknown or missing, so its value makes no difference."""
_LONGEST_MESSAGE = 300
_ENUM_MEMBER = re.compile(r"<\w+\.\w+: ('[^']*')>")
_MOST_ERRORS = 100


async def async_refusals(
    home: Home, node: Any, error: Exception, locate: Callable[[KeyPath], KeyPath]
) -> AsyncIterator[Problem]:
    """Word a validator's error about `node`. `locate` turns the validator's paths into its own."""
    errors = list(single_errors(error))
    if len(errors) > _MOST_ERRORS:
        yield Problem(Severity.CRITICAL, f"{len(errors)} errors here; only the first are counted")
    async for full_path, single in paced(errors[:_MOST_ERRORS]):
        steps = locate(tuple(step if isinstance(step, int) else str(step) for step in full_path))
        path, value, _ = follow(node, steps)
        if (message := _about_key(single, steps)) is not None:
            yield Problem(Severity.CRITICAL, message, path, kind=ABOUT_KEY)
        elif tag := await async_sized(partial(_unresolved_in, value), value):
            yield Problem(Severity.INFO, f"the value of {tag} is not known here", path)
        else:
            message = single.msg if isinstance(single, vol.Invalid) else str(single)
            message = (
                _ENUM_MEMBER.sub(r"\1", message).replace(STAND_IN, "a template")
                or type(single).__name__
            )
            message += _likely_cause(message, value)
            message = await async_without_credentials(home, message, value, path)
            yield Problem(Severity.CRITICAL, message, path)


def _unresolved_in(node: Any) -> Tag | None:
    return next((leaf for _, leaf in leaves(node) if is_unresolved(leaf)), None)


def _likely_cause(message: str, value: object) -> str:
    if is_template(value) and "template" not in message:
        return "; a template is not allowed here"
    if isinstance(value, bool) and "expected str" in message:
        return "; quote it, as YAML reads a bare on, off, yes or no as a boolean"
    if type(value) is int and ("HH:MM" in message or "Invalid time" in message):
        return "; quote it, as YAML reads a bare time as a number"
    if type(value) in (int, float) and "expected str" in message:
        return "; put the number in quotes"
    return ""


async def async_without_credentials(home: Home, message: str, node: Any, path: KeyPath = ()) -> str:
    """Redact a message about `node`, of which it may quote even a weak password."""
    return await async_sized(partial(_without_credentials, home, message, node, path), node)


def _without_credentials(home: Home, message: str, node: Any, path: KeyPath) -> str:
    key = next((step for step in reversed(path) if isinstance(step, str)), None)
    shown = {str(leaf) for _, leaf in leaves(home.echo.data(node, key))}
    for _, leaf in leaves(node):
        is_secret = isinstance(leaf, Tag) and leaf.hidden is not None
        if is_secret or (type(leaf) is not bool and leaf and str(leaf) not in shown):
            for _, value in leaves(leaf.hidden if is_secret else leaf):
                # Lists of ids are split at commas before any of them is quoted.
                for part in filter(None, (str(value), *map(str.strip, str(value).split(",")))):
                    pattern = rf"(?<!\w){re.escape(part)}(?!\w)"
                    message = re.sub(pattern, MASK, message, flags=re.IGNORECASE)
    # A suggestion comes last, after a list of choices that can be very long.
    message, asks, near = message.partition(", did you mean ")
    return clip(message, _LONGEST_MESSAGE) + asks + clip(near, _LONGEST_MESSAGE)


def _about_key(error: Exception, path: KeyPath) -> str | None:
    if not isinstance(error, vol.Invalid) or not path:
        return None
    if (meant := keys_meant(error)) is not None:
        near = " or ".join(f"'{one}'" for one in meant)
        return f"unknown key {path[-1]!r}" + (f"; did you mean {near}?" if near else "")
    if error.msg == "required key not provided":
        return f"the required key {path[-1]!r} is missing"
    return None

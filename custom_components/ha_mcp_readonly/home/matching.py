"""From a name that a caller typed to the one thing that it means, or an error that helps."""

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence

from homeassistant.core import valid_entity_id

from ..base.errors import BadArgumentError, NotFoundError
from ..base.pacing import paced
from ..base.wording import some
from .spelling import fold, squash, suggest, telling_words

_CANDIDATES_SHOWN = 8


def looks_like_entity_id(text: str) -> bool:
    """Tell an entity id from a number such as 20.5, which Home Assistant's own test accepts."""
    return valid_entity_id(text) and not text[0].isdigit()


def has_words(text: str, query: str) -> bool:
    """Whether every word of the query occurs in the text. A number must be a whole one."""
    folded = fold(text)
    squashed = folded.replace(" ", "")
    return all(
        re.search(rf"(?<!\d)0*{word}(?!\d)", folded) if word.isdigit() else word in squashed
        for word in fold(query).split()
    )


def best_matches[T](text: str, things: Iterable[T], names: Callable[[T], Sequence[str]]) -> list[T]:
    """Return the things that `text` names. `names` gives a thing's id first, then its names.

    An id beats a whole name, which beats words that start the words of a name.
    """
    named = [(thing, names(thing)) for thing in things]
    if by_id := [thing for thing, its in named if its[0] == text]:
        return by_id
    if not squash(text):
        return [thing for thing, its in named if text in its]
    folded = [(thing, [f" {fold(name)}" for name in its]) for thing, its in named]
    said, telling = fold(text).split(), telling_words(text)
    # The `A` of `Room A` counts, and the `the` of `the kitchen` does not.
    for words in (said, telling) if telling != said else (said,):
        wanted = "".join(words)
        starts = [f" {word}" if word.isascii() else word for word in words]
        if found := [
            thing for thing, its in folded if any(name.replace(" ", "") == wanted for name in its)
        ] or [
            thing
            for thing, its in folded
            if any(all(start in name for start in starts) for name in its[1:] or its)
        ]:
            return found
    return []


def resolve[T](
    kind: str, text: str, things: Sequence[T], names: Callable[[T], Sequence[str]], advice: str = ""
) -> T:
    """Return the one thing that `text` names, or fail with the candidates, near names or advice."""
    matches = best_matches(text, things, names)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ambiguous(kind, text, [_described(names(thing)) for thing in matches])
    raise not_found(kind, text, suggest(text, (names(thing)[:2][-1] for thing in things)), advice)


async def async_find_each[T](
    texts: Iterable[str], find: Callable[[str], Awaitable[T]]
) -> tuple[list[T], list[str]]:
    """Return what each name gives, and why any gave nothing. Fails only when none gives a thing."""
    found: list[T] = []
    errors: list[BadArgumentError | NotFoundError] = []
    async for text in paced(texts):
        try:
            found.append(await find(text))
        except (BadArgumentError, NotFoundError) as err:
            errors.append(err)
    problems = [str(err) for err in errors]
    if errors and not found:
        raise type(errors[0])(" ".join(problems))
    return found, problems


def ambiguous(kind: str, text: str, candidates: Sequence[str]) -> BadArgumentError:
    """Make the error for a name that fits several things."""
    return BadArgumentError(
        f"{text!r} fits more than one {kind}: {some(candidates, _CANDIDATES_SHOWN)}. Send one id."
    )


def not_found(kind: str, text: str, near: Sequence[str], advice: str = "") -> NotFoundError:
    """Make the error for a name that fits nothing."""
    hint = f"Did you mean {' or '.join(near)}?" if near else advice
    return NotFoundError(f"No {kind} matches {text!r}. {hint}".rstrip())


def _described(names: Sequence[str]) -> str:
    return f"{names[0]} ({names[1]})" if len(names) > 1 else names[0]

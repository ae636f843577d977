"""Cuts long text where no credential is cut in two.

A regex holds the interpreter lock while it runs, so even a thread takes long text in pieces.
"""

import re
from collections.abc import Callable, Iterator

PIECE = 32_768
# More than a private key that is written on one line.
_CONTEXT = 4_096
_TRIES = 8
_GAP = re.compile(r"[\s,;&>]")
_BRACKETS = (("-----BEGIN", "-----END"), ("[\n", "]"), ('"""', '"""'))


def in_pieces(text: str, redact: Callable[[str], str]) -> str:
    """Redact text of any length."""
    if len(text) <= PIECE:
        return redact(text)
    return "".join(redact(part) for lines in _by_lines(text) for part in _parts(lines, redact))


def _by_lines(text: str) -> Iterator[str]:
    """Cut at the ends of lines, but not within a PEM block or a list of numbers."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + PIECE) + 1 or len(text)
        for opening, closing in _BRACKETS:
            if text.rfind(opening, start, end) >= max(0, text.rfind(closing, start, end)):
                closed = text.find(closing, end, end + PIECE)
                end = end if closed < 0 else text.find("\n", closed) + 1 or len(text)
        yield text[start:end]
        start = end


def _parts(text: str, redact: Callable[[str], str]) -> Iterator[str]:
    """Cut up a very long line, such as a minified script."""
    start = 0
    for near in range(2 * PIECE, len(text) - PIECE, 2 * PIECE):
        if cut := _harmless_cut(text, near, redact):
            yield text[start:cut]
            start = cut
    yield text[start:]


def _harmless_cut(text: str, near: int, redact: Callable[[str], str]) -> int | None:
    """Find a gap whose two sides are redacted apart just as they are together."""
    step = PIECE // _TRIES
    starts = range(near, near + PIECE - _CONTEXT, step)
    gaps = [gap.end() for start in starts if (gap := _GAP.search(text, start, start + step))]
    # So long a word is data, such as an image, and no credential.
    for cut in gaps or [near + PIECE // 2]:
        before, after = text[cut - _CONTEXT : cut], text[cut : cut + _CONTEXT]
        if redact(before) + redact(after) == redact(before + after):
            return cut
    return None

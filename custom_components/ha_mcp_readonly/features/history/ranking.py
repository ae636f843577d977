"""Several entities side by side: ranked, by period, and in a sentence."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from ...base.answers.records import Page, Table, TableRow
from ...base.wording import counted, some
from .amounts import EntityAmounts, Measured, shown_state
from .slots import Periods
from .tracks import Measure

_SENTENCES = 3
_LEADERS = 3
_DID = {
    Measure.TIME_IN_STATE: "Longest",
    Measure.OCCURRENCES: "Most often",
    Measure.USE: "Counted most",
    Measure.ENERGY: "Most energy",
    Measure.MEAN: "Highest mean",
}


def ranked(measured: Sequence[Measured]) -> list[list[Measured]]:
    """Return those that can be compared with each other, the largest figure first in each list."""
    scales = defaultdict(list)
    for each in measured:
        if each.whole.seconds:
            scales[each.scale].append(each)
    order = sorted(scales, key=lambda scale: (scale[0].value, -len(scales[scale]), scale[1] or ""))
    return [
        sorted(scales[scale], key=lambda each: (-each.size(each.whole), each.track.entity_id))
        for scale in order
    ]


def leaders(lists: Sequence[Sequence[Measured]]) -> list[Measured]:
    """Take from the lists in turn, so that a page of them has the top of each."""
    return [each for each in chain.from_iterable(zip_longest(*lists)) if each]


def lines(lists: Sequence[Sequence[Measured]], limit: int, offset: int) -> Page[EntityAmounts]:
    """Return a page of the ranking, with each list's entities together."""
    everyone = leaders(lists)
    shown = {each.track.entity_id for each in everyone[offset : offset + limit]}
    rows = [each.line() for own in lists for each in own if each.track.entity_id in shown]
    return Page(rows, len(everyone), offset)


def headline(lists: Sequence[Sequence[Measured]], total: int) -> str:
    """Give the figures of a few entities, or the leaders among many."""
    everyone = leaders(lists)
    did = "were active" if all(each.whole.held for each in everyone) else "have figures"
    lead = f"{len(everyone)} of {total} {did}. " if total > len(everyone) else ""
    if len(everyone) <= _SENTENCES:
        return lead + " ".join(each.sentence() for each in everyone)
    # Of amounts that are all nothing, none is the most.
    telling = [own for own in lists if not own[0].is_quiet] or lists
    tops = [_top(own, _LEADERS if len(lists) == 1 else 1) for own in telling[:4]]
    first = everyone[0]
    return lead + " ".join([*tops, *([f"{first.subject}:{first.latest}"] if first.latest else ())])


def _top(own: Sequence[Measured], count: int) -> str:
    def named(each: Measured) -> str:
        state = f" {shown_state(each.state)}" if measure is Measure.TIME_IN_STATE else ""
        return f"{each.subject}{state} {each.figure(each.whole)}"

    measure = own[0].track.measure
    if own[0].is_quiet:
        return f"{some([each.subject for each in own], count)}: nothing to count."
    if measure is Measure.MEAN and len(own) > 1:
        return f"{_DID[measure]}: {named(own[0])}; lowest: {named(own[-1])}."
    return f"{_DID[measure]}: {', '.join(map(named, own[:count]))}."


def silence(measured: Sequence[Measured], *, with_quiet: bool) -> list[str]:
    """Count the entities that have no row."""
    notes = []
    quiet = Counter(
        f"only {shown_state(each.state)}"
        if each.track.measure is Measure.TIME_IN_STATE
        else "with nothing to count"
        for each in measured
        if with_quiet and each.whole.seconds and each.is_quiet
    )
    if quiet:
        notes.append(f"Not listed: {', '.join(f'{n} {how}' for how, n in quiet.most_common())}.")
    if unknown := [each.subject for each in measured if not each.whole.seconds]:
        notes.append(f"{counted(len(unknown), 'entity')} with no value then: {some(unknown, 3)}.")
    return notes


def table(columns: Sequence[Measured], periods: Periods, rows: Sequence[int], page: slice) -> Table:
    """Return a page of the rows. A cell is empty where the entity had no value."""
    shown = [
        TableRow(
            periods.labels[row],
            [each.amounts(each.rows[row]) if row in each.rows else None for each in columns],
        )
        for row in rows[page]
    ]
    return Table([each.heading for each in columns], Page(shown, len(rows), page.start))


def peak(measured: Measured, periods: Periods) -> str:
    """Name the period with an entity's largest figure and, of a measurement, its smallest."""
    sizes = {row: measured.size(tally) for row, tally in sorted(measured.rows.items())}
    if len(set(sizes.values())) < 2:
        return ""

    def named(row: int) -> str:
        return f"{periods.labels[row]} ({measured.figure(measured.rows[row])})"

    most, least = (named(pick(sizes, key=sizes.__getitem__)) for pick in (max, min))
    if measured.track.measure is Measure.MEAN:
        return f"{measured.subject} was highest in {most}, lowest in {least}."
    return f"Most for {measured.subject}: {most}."

"""Several calls to one tool: "the weather in Oslo and Rome", "2 to the 5th, and 3 to the 4th".

The values that the best filling left over are dealt to the same parameters for as long as they
are like the first ones. Each parameter then has a column of values, and the rows are the calls.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise, product

from lmm_agent.calling.candidates import CandidateValue, union
from lmm_agent.calling.slot_filling import Option, Options, best_filling, spent_by
from lmm_agent.calling.slot_values import is_tally
from lmm_agent.calling.slots import Slot
from lmm_agent.calling.tool_view import Chain, ToolView, family, outermost
from lmm_agent.calling.vocabulary import listed

MOST_CALLS = 20
"""The most calls that one clause may ask for."""

_CLEAR = 1.3  # a score at which a value is plainly for its parameter
_AS_GOOD = 0.5  # the share of the first value's score that another must reach
_NEARLY = 1.0  # how far below its best use a value may be put

_Columns = Mapping[Slot, list[Option]]


def find_rows(view: ToolView, options: Options, first: list[Option]) -> list[list[Option]]:
    """The arguments of each call, in order. With no more values, just ``first``."""
    columns = {option.slot: [option] for option in first}
    spent = spent_by(first)
    if all(o.candidate.mask & spent for found in options.values() for o in found):
        return [first]
    best: dict[CandidateValue, float] = {}
    for option in (option for found in options.values() for option in found):
        best[option.candidate] = max(option.score, best.get(option.candidate, 0))
    peers = {
        o.slot: [
            p
            for p in options[o.slot]
            if not p.candidate.mask & spent
            and (p.score >= best[p.candidate] - _NEARLY or _is_target(view, p))
            and _is_peer(view, p, o, first)
        ]
        for o in first
    }
    for _ in range(MOST_CALLS - 1):
        peers = {s: [p for p in left if not p.candidate.mask & spent] for s, left in peers.items()}
        if not (more := best_filling(peers) if any(peers.values()) else []):
            break
        spent |= spent_by(more)
        for option in more:
            columns[option.slot].append(option)
    columns |= _in_groups(view, options, columns)
    for column in columns.values():
        column.sort(key=lambda option: option.candidate.first)
    varying = {s: c for s, c in columns.items() if any(o.value != c[0].value for o in c)}
    if varying and all(s.is_list and _are_items(c) for s, c in varying.items()):
        return [[_as_one_list(c) if s in varying else c[0] for s, c in columns.items()]]
    if not varying or not _is_repetition(view, columns, varying):
        return [first]
    rows = _rows(view, columns, varying)
    return rows if len(rows) <= MOST_CALLS else [first]


def _in_groups(view: ToolView, options: Options, columns: _Columns) -> _Columns:
    """The numbers dealt call by call, if they come in equal groups that each fill one as well."""
    dealt = {
        slot: column for slot, column in columns.items() if slot.is_numeric and not slot.is_list
    }
    if not any(column[1:] for column in dealt.values()) and len(dealt) < 2:
        return {}
    for slots in (dealt, {slot: column for slot, column in dealt.items() if column[1:]}):
        fixed = union(o.candidate for s, c in columns.items() if s not in slots for o in c)
        found = (c for c in view.candidates if c.kind == "number" and not c.mask & fixed)
        numbers = [c for c in outermost(list(found)) if not is_tally(view.message, c)]
        if len(slots) < 2 or len(numbers) % len(slots) or len(numbers) == len(slots):
            continue
        groups = [numbers[at : at + len(slots)] for at in range(0, len(numbers), len(slots))]
        if not all(_is_next_call(view, a[-1], b[0]) for a, b in pairwise(groups)):
            continue
        rows = [
            best_filling({s: [o for o in options[s] if o.candidate.mask & union(g)] for s in slots})
            for g in groups
        ]
        gain = sum(o.score for row in rows for o in row)
        gain -= sum(o.score for column in slots.values() for o in column)
        if gain > -_NEARLY / 2 and all(len(row) == len(slots) for row in rows):
            return {slot: [o for row in rows for o in row if o.slot is slot] for slot in slots}
    return {}


def _is_next_call(view: ToolView, last: CandidateValue, first: CandidateValue) -> bool:
    is_one_list = first in view.chains.get(last.mask, ())
    return not is_one_list and _is_parted(view, last.last, first.first)


def _are_items(column: list[Option]) -> bool:
    return all(len(o.value) == 1 and o.candidate.kind != "structure" for o in column)


def _as_one_list(column: list[Option]) -> Option:
    """Single items for a list are more of that list, and no further calls."""
    found = [option.candidate for option in column]
    text = ", ".join(item.text for item in found)
    whole = replace(found[0], last=found[-1].last, mask=union(found), text=text)
    return column[0]._replace(candidate=whole, value=[option.value[0] for option in column])


def _chain(view: ToolView, option: Option) -> Chain:
    return view.chains.get(option.candidate.mask, ())


def _is_peer(view: ToolView, option: Option, first: Option, chosen: list[Option]) -> bool:
    one, other = sorted((option.candidate, first.candidate), key=lambda c: c.first)
    if family(one) != family(other) or one.kind in ("text", "unit") or option.doubt:
        return False
    if (one.kind == "phrase") != (other.kind == "phrase") and not view.message.text.islower():
        return False
    chain = _chain(view, option)
    if chain and any(chain is _chain(view, o) for o in chosen):
        return chain is _chain(view, first)
    if view.profile.acts and _is_target(view, option) and not _is_target(view, first):
        return False  # the d of "rename a to b and c to d" is not renamed
    if not _is_parted(view, one.last, other.first) or is_tally(
        view.message, option.candidate
    ) != is_tally(view.message, first.candidate):
        return False
    if option.score >= max(_CLEAR, _AS_GOOD * min(first.score, 2 * _CLEAR)):
        return True
    if one.kind == "phrase":  # "2 pens and 5 erasers"
        counts = {c.last for c in view.candidates if c.kind == "number"}
        return one.first in counts and other.first in counts
    # With no cue on either, the two must at least look alike.
    is_alike = one.unit == other.unit and type(one.value) is type(other.value)
    return first.score < _CLEAR and first.slot.required and is_alike


def _is_target(view: ToolView, option: Option) -> bool:
    return view.message.words[: option.candidate.first][-1:] == ("to",)


def _is_parted(view: ToolView, start: int, end: int) -> bool:
    message = view.message
    has_joint = not listed("links", "lists").isdisjoint(message.words[start:end])
    return has_joint or any(set(gap) & set(",.;?") for gap in message.gaps[start : end + 1])


def _is_listed(view: ToolView, column: list[Option]) -> bool:
    """Whether the values are one list that "and" closes."""
    chain = _chain(view, column[0])
    if len(chain) != len(column) or any(_chain(view, o) is not chain for o in column):
        return False
    return "and" in view.message.words[chain[0].last : chain[-1].first] or len(chain) > 2


def _is_repetition(view: ToolView, columns: _Columns, varying: _Columns) -> bool:
    message, sizes = view.message, {len(column) for column in varying.values()}
    starts = [option.candidate.first for column in varying.values() for option in column]
    between = message.words[min(starts) : max(starts)]
    # "add 2, 3 and 4" gives one list to two parameters, which cannot be shared out evenly.
    takers: dict[Chain, set[int]] = {}
    for column in columns.values():
        for option in column:
            takers.setdefault(_chain(view, option), set()).add(len(column))
    if any(chain and len(counts) > 1 for chain, counts in takers.items()):
        return False
    if view.profile.acts and (len(sizes) > 1 or "or" in between):
        return False
    if len(varying) > 1:
        return True
    (column,) = varying.values()
    is_named = all(option.candidate.kind in ("name", "place", "phrase") for option in column)
    if column[0].slot.role == "title" and is_named and len(column) == 2 and view.profile.acts:
        return False  # "War and Peace" may be one title
    is_clear = all(option.score >= _CLEAR for option in column)
    is_joined = not listed("links", "together").isdisjoint(between) or "then" in between
    is_main = column[0].slot.required or column[0].cue > 0
    return _is_listed(view, column) or (is_clear and is_joined and is_main)


def _rows(view: ToolView, columns: _Columns, varying: _Columns) -> list[list[Option]]:
    count = max(map(len, varying.values()))
    are_lists = all(_is_listed(view, column) for column in varying.values())
    if are_lists and any(len(column) != count for column in varying.values()):
        choices = [varying.get(slot, column[:1]) for slot, column in columns.items()]
        return [list(row) for _, row in zip(range(MOST_CALLS + 1), product(*choices), strict=False)]
    full = [column for column in varying.values() if len(column) == count]
    ends = [max(column[row].candidate.last for column in full) for row in range(count)]
    starts = [min(column[row].candidate.first for column in full) for row in range(count)]
    limits = [_boundary(view, ends[row], starts[row + 1]) for row in range(count - 1)]
    limits.append(len(view.message.words))
    rows = [
        [c[row] if len(c) == count else _in_force(c, limits[row]) for c in columns.values()]
        for row in range(count)
    ]
    values = [[option.value for option in row] for row in rows]
    return [
        row for at, row in enumerate(rows) if view.profile.acts or values[at] not in values[:at]
    ]


def _boundary(view: ToolView, end: int, next_start: int) -> int:
    """Where the words of one call give way to those of the next."""
    heads = [head for head in view.message.clauses if end <= head.start <= next_start]
    return max(heads, key=lambda h: (h.opens_sentence, h.start)).start if heads else next_start


def _in_force(column: list[Option], limit: int) -> Option:
    """A value that a call does not restate is the last one given, or else the first to come."""
    return next((o for o in reversed(column) if o.candidate.first < limit), column[0])

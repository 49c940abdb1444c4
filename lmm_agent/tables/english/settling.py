"""Settles each filter on its column, and joins those that are alternatives."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lmm_agent.tables.engine.workflow import (
    Compare,
    Condition,
    DatePart,
    Matches,
    OneOf,
    Or,
)
from lmm_agent.tables.english.facets import Facet
from lmm_agent.tables.english.filters import condition_of, either
from lmm_agent.tables.english.meanings import (
    Filter,
    UnclearError,
    ambiguous,
)
from lmm_agent.tables.english.parsing import Parse
from lmm_agent.tables.english.schema import Schema

if TYPE_CHECKING:
    from lmm_agent.tables.english.sketch import Sketch


def settled(chosen: Filter, found: Sketch, schema: Schema) -> Filter:
    """Of the columns that a filter may be about, those that the rest of the question points to."""
    if len(chosen.options) == 1:
        return chosen
    context = {facet for noun in found.context for facet in noun.facets}
    asked = {facet for noun in found.columns for facet in noun.facets}
    taken = {other.facet for other in found.filters if other.named and other is not chosen}
    measured = {f for item in found.figures for f in item.mention.facets}
    options = chosen.options
    preferences: list[set[Facet]] = [context, {f for f, _ in options} - taken]
    is_piece = isinstance(options[0][1], Matches)
    is_value = (chosen.facet.scale is None or chosen.pinned) and not is_piece
    preferences += [{f for f, _ in options} - asked - measured] if is_value else [measured | asked]
    if is_value and schema.own:  # "Kate" is the row with that name, not those that she manages
        preferences.append({*schema.label})
    for preferred in preferences:
        options = tuple(option for option in options if option[0] in preferred) or options
    options = options[:1] if is_piece else options
    facets = tuple(facet for facet, _ in options)
    if len(options) > 1 and not all(_is_value(condition) for _, condition in options):
        raise ambiguous(chosen.text, facets)
    return replace(chosen, options=options)


def _is_value(condition: Condition) -> bool:
    """Whether the condition only says which value or values a cell has."""
    if isinstance(condition, Or):
        return all(map(_is_value, condition.parts))
    if isinstance(condition, Compare):
        return condition.operator == "eq" and not isinstance(condition.field, DatePart)
    return isinstance(condition, OneOf) and isinstance(condition.values, tuple)


def join_alternatives(found: Sketch, parse: Parse) -> None:
    """No cell has two values, so "in Asia and in Europe" means the rows of either."""
    joined: list[Filter] = []
    for chosen in found.filters:
        rivals = (at for at, other in enumerate(joined) if _are_rivals(other, chosen))
        at = next(rivals, None)
        if at is None or _cells(joined[at]) & _cells(chosen):  # or two words of one cell
            joined.append(chosen)
        elif "both" in found.marks or {"and", "or", ","} & {word.word for word in parse.words}:
            joined[at] = replace(either(parse.schema, joined[at], chosen).meaning, listed=True)
        else:
            raise UnclearError(
                f'"{joined[at].text}" and "{chosen.text}" are both values of '
                f'"{chosen.facet.name}", and no row has both. Put "or" or "vs" between them.'
            )
    found.filters = joined


def _are_rivals(one: Filter, other: Filter) -> bool:
    is_same = len(one.options) == len(other.options) == 1 and one.facet is other.facet
    return is_same and _is_value(condition_of(one)) and _is_value(condition_of(other))


def _cells(chosen: Filter) -> set[object]:
    condition = condition_of(chosen)
    if isinstance(condition, OneOf) and isinstance(condition.values, tuple):
        return set(condition.values)
    return {condition}

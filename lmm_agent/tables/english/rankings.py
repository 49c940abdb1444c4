"""The meanings of the rules for superlatives."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from lmm_agent.tables.engine.workflow import (
    Position,
    Share,
)
from lmm_agent.tables.english.chart import Weighed, rule
from lmm_agent.tables.english.figures import count
from lmm_agent.tables.english.filters import condition_of, flag
from lmm_agent.tables.english.meanings import (
    COUNT,
    Figure,
    Filter,
    Mention,
    Quantity,
    Ranking,
    Scale,
)
from lmm_agent.tables.english.phrases import limit_of
from lmm_agent.tables.english.schema import Schema


@rule(-0.3)
def bare_extreme(_: Schema, extreme: str) -> Ranking:
    direction, _space, sense = extreme.partition(" ")
    return Ranking(direction == "max", sense=sense)


@rule(0.1)
def counted_extreme(schema: Schema, extreme: str, number: Quantity) -> Ranking | None:
    return first_few(schema, number, bare_extreme(schema, extreme))


@rule(0.1)
def first_few(_: Schema, number: Quantity, ranking: Ranking) -> Ranking | None:
    limit = limit_of(number)
    is_free = ranking.limit is None and ranking.sense != "choice"
    return replace(ranking, limit=limit) if limit and is_free else None


@rule(0.2)
def top_few(schema: Schema, extreme: str, number: Quantity, ranking: Ranking) -> Ranking | None:
    return first_few(schema, number, ranking) if extreme == "max merit" else None


@rule(0.2)
def nth(_: Schema, ordinal: Quantity, ranking: Ranking) -> Ranking | None:
    place = limit_of(ordinal)
    return replace(ranking, offset=place - 1) if place and ranking.sense != "choice" else None


@rule(0.15)
def extreme_of(schema: Schema, extreme: str, *parts: Quantity | Mention) -> Weighed | None:
    noun, ranking = cast(Mention, parts[-1]), bare_extreme(schema, extreme)
    if len(parts) > 1 and not (
        ranking := counted_extreme(schema, extreme, cast(Quantity, parts[0]))  # type: ignore[assignment]
    ):
        return None
    if ranking.sense != "amount" and schema.own and (is_set := flag(schema, noun)):
        return Weighed(replace(ranking, key=Share(condition_of(is_set)), named=noun), 0)
    scaled = tuple(f for f in noun.facets if f.is_amount or (f.scale and not noun.partial))
    is_tally = ranking.sense == "amount" and not noun.is_amount and noun.text.endswith("s")
    is_tally |= ranking.sense == "amount" and all(facet.is_key for facet in noun.facets)
    if scaled and not noun.part and not is_tally:
        return Weighed(_on_column(ranking, replace(noun, facets=scaled)), 0)
    if ranking.sense == "amount":
        figure, bonus = count(schema, noun)
        ranking = replace(ranking, key=figure.measures[0], named=noun, filters=figure.filters)
        return Weighed(ranking, min(bonus, 0.1) - 0.1)
    return Weighed(replace(ranking, subject=noun), -0.5 if ranking.limit else -0.85)


def _on_column(ranking: Ranking, column: Mention) -> Ranking:
    facet = column.facets[0]
    is_reversed = ranking.sense == "merit" and (facet.is_a("rank") or "time" in facet.terms)
    is_reversed |= facet.is_text and facet.is_a("rank") and not ranking.sense  # "1st" is highest
    descending = ranking.descending != is_reversed
    return replace(ranking, descending=descending, key=facet.scale, named=column)


@rule(0.05, compound=True)
def extreme_filtered(schema: Schema, extreme: str, rows: Filter, noun: Mention) -> Weighed | None:
    found = extreme_of(schema, extreme, noun)
    if found is None or found.meaning.key is None or (rows.named and not rows.flag):
        return None
    return Weighed(replace(found.meaning, filters=(rows, *found.meaning.filters)), found.bonus)


@rule(0.2)
def extreme_figure(schema: Schema, extreme: str, *parts: Quantity | Figure) -> Ranking | None:
    figure, ranking = cast(Figure, parts[-1]), bare_extreme(schema, extreme)
    counted = first_few(schema, cast(Quantity, parts[0]), ranking) if parts[1:] else ranking
    return counted and ranked_by(schema, counted, figure)


@rule(0.3)
def ranked_by(_: Schema, ranking: Ranking, key: Mention | Figure) -> Ranking | None:
    if ranking.named is not None or (ranking.key is not None and ranking.key != Position()):
        return None
    if isinstance(key, Mention):
        return _on_column(ranking, key) if key.facets[0].scale is not None else None
    if key.soft:
        return replace(_on_column(ranking, key.mention), sense="amount", filters=key.filters)
    if len(key.measures) > 1:
        return None
    return replace(ranking, key=key.measures[0], named=key.mention, filters=key.filters)


@rule(0.5)
def nouns_ranked_by(
    schema: Schema, ranking: Ranking, noun: Mention, key: Mention | Figure
) -> Ranking | None:
    if ranking.subject is not None or noun.is_amount:
        return None
    return ranked_by(schema, replace(ranking, subject=noun), key)


@rule(-0.2)
def extreme_after(schema: Schema, column: Mention, extreme: str) -> Weighed | None:
    return (
        extreme_of(schema, extreme, column)
        if column.facets[0].scale and not column.partial
        else None
    )


@rule()
def scale_extreme(_: Schema, scale: Scale, column: Mention | None = None) -> Weighed | None:
    if column is None:
        key = scale.mention.facets[0].scale
        return Weighed(Ranking(scale.more, key, scale.mention, sense="scale"), -0.35)
    facets = tuple(facet for facet in column.facets if facet in scale.mention.facets)
    if scale.mention.facets[0].is_time:
        facets = tuple(
            facet
            for facet in column.facets
            if facet.is_time or ((facet.is_place or facet.is_clock) and facet.scale)
        )
    if not facets or column.part:
        return None
    sense = "scale" if column.partial else ""  # "the newest hire" is a row, not a date
    return Weighed(
        Ranking(scale.more, facets[0].scale, replace(column, facets=facets), sense=sense), 0.2
    )


@rule(-0.1)
def scale_extreme_after(schema: Schema, column: Mention, scale: Scale) -> Weighed | None:
    return scale_extreme(schema, scale, column)


@rule(0.1)
def frequent(_: Schema, direction: str) -> Ranking:
    return Ranking(direction == "max", COUNT, sense="frequency")


@rule(-0.1)
def end(schema: Schema, which: str, number: Quantity | None = None) -> Ranking | None:
    ranking = Ranking(which == "last", Position())
    return ranking if number is None else first_few(schema, number, ranking)


@rule(-0.5)
def greater_of(schema: Schema, comparative: str, noun: Mention | None = None) -> Ranking | None:
    operator, _space, sense = comparative.partition(" ")
    if operator not in ("gt", "lt") or sense == "time":
        return None
    extreme = f"{'max' if operator == 'gt' else 'min'} {sense or 'amount'}"
    found = extreme_of(schema, extreme, noun) if noun else Weighed(bare_extreme(schema, extreme), 0)
    return found and replace(found.meaning, sense="choice")


@rule(-0.4)
def scale_greater_of(_: Schema, scale: Scale) -> Ranking:
    return Ranking(scale.more, scale.mention.facets[0].scale, scale.mention, sense="choice")

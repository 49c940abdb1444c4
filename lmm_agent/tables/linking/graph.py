"""A catalogue's tables as schemas, and the ways from one to another along keys."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

from lmm_agent.lexicon import Lexicon
from lmm_agent.tables.catalogue import Catalogue, ForeignKey, TableSchema
from lmm_agent.tables.linking.facets import LinkableColumn
from lmm_agent.tables.linking.schema import Schema, schema_of
from lmm_agent.tables.linking.words import Word, is_function_word

Step = tuple[ForeignKey, bool]
"""A key, and whether it is followed to its parent."""

MAX_HOPS = 6
SHORTLIST = 12
"""How many tables a question's words are linked to."""

_MOST_PATHS = 12
_LEXICONS_KEPT = 4
_graphs: WeakKeyDictionary[Catalogue, dict[Lexicon, Graph]] = WeakKeyDictionary()


def graph_of(catalogue: Catalogue, lexicon: Lexicon) -> Graph:
    """The graph in the words of a lexicon. It lives as long as the catalogue does."""
    known = _graphs.get(catalogue, {})
    if (graph := known.get(lexicon)) is None:
        graph = Graph(catalogue, lexicon)
        _graphs[catalogue] = dict([*known.items(), (lexicon, graph)][-_LEXICONS_KEPT:])
    return graph


class Graph:
    def __init__(self, catalogue: Catalogue, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.schemas = {t: schema_of(t.sample, lexicon, t.values) for t in catalogue.tables}
        self.tables = {schema: table for table, schema in self.schemas.items()}
        self._steps: dict[TableSchema, list[Step]] = defaultdict(list)
        self._keys = {(k.child, k.columns[0]): k for k in catalogue.keys if len(k.columns) == 1}
        for key in (key for key in catalogue.keys if key.child is not key.parent):
            self._steps[key.child].append((key, True))
            self._steps[key.parent].append((key, False))
        self._distances: dict[TableSchema, dict[TableSchema, int]] = {}
        self._paths: dict[tuple[TableSchema, TableSchema], list[tuple[Step, ...]]] = {}

    @cached_property
    def is_joined(self) -> bool:
        return any(self._steps.values())

    def key_of(self, schema: Schema, facet: LinkableColumn) -> ForeignKey | None:
        """The key that a column is, if its cells name the rows of a table."""
        table = self.tables[schema]
        if (key := self._keys.get((table, facet.name))) or facet not in schema.relatives:
            return key
        return ForeignKey(table, (facet.name,), table, (schema.label[0].name,))

    def goods_of(self, schema: Schema) -> ForeignKey | None:
        """The key from a table of sales to what is sold, which is the one table with a price."""
        steps = self._steps.get(self.tables[schema], ()) if schema.is_of_sales else ()
        keys = [key for key, up in steps if up and self.schemas[key.parent].price]
        return keys[0] if len(keys) == 1 else None

    def distance(self, one: Schema, other: Schema) -> int | None:
        """How many keys lie between two tables, or None if they cannot be joined."""
        return self._from(self.tables[one]).get(self.tables[other])

    def islands(self, schemas: Sequence[Schema]) -> list[list[Schema]]:
        """These tables, in groups that no key joins to each other."""
        groups: list[list[Schema]] = []
        for schema in schemas:
            near = next((g for g in groups if self.distance(g[0], schema) is not None), None)
            groups.append([schema]) if near is None else near.append(schema)
        return groups

    def children(self, table: TableSchema) -> list[Schema]:
        """The tables that have a key to this one."""
        return [self.schemas[key.child] for key, up in self._steps.get(table, ()) if not up]

    def paths(self, start: TableSchema, end: TableSchema) -> list[tuple[Step, ...]]:
        """The shortest ways between two tables, and those that are one key longer."""
        if (start, end) not in self._paths:
            distance = self._from(end).get(start)
            found = () if distance is None else self._walk(start, end, distance + 1, (start,))
            self._paths[start, end] = sorted(found, key=len)[:_MOST_PATHS]
        return self._paths[start, end]

    def shortlist(self, words: Sequence[Word]) -> list[Schema]:
        """The tables that know most of these words, the rarer ones counting for more."""
        schemas = list(self.tables)
        if len(schemas) <= SHORTLIST:
            return schemas
        weights: dict[Schema, float] = defaultdict(float)
        for term in {word.term for word in words if not is_function_word(word)}:
            knowing = self._knowing.get(term, {})
            for schema, weight in knowing.items():
                weights[schema] += weight / len(knowing) ** 0.5
        return sorted(weights, key=lambda s: (-round(weights[s], 6), s.name))[:SHORTLIST]

    @cached_property
    def _knowing(self) -> dict[str, dict[Schema, float]]:
        knowing: dict[str, dict[Schema, float]] = defaultdict(dict)
        for schema in self.tables:
            named = (
                t for term in schema.own for p in schema.naming.columns.get(term, ()) for t in p
            )
            tiers = (
                (schema.cells.terms, 1),
                (schema.headers.terms, 1.5),
                (named, 2),
                (schema.own, 3),
            )
            for terms, weight in tiers:
                for term in terms:
                    knowing[term][schema] = weight + (weight == 3) / max(len(schema.own), 1)
        return knowing

    def _from(self, table: TableSchema) -> dict[TableSchema, int]:
        if table not in self._distances:
            distances, frontier = {table: 0}, [table]
            for hops in range(1, MAX_HOPS + 1):
                reached = (_end(step) for near in frontier for step in self._steps.get(near, ()))
                frontier = [far for far in dict.fromkeys(reached) if far not in distances]
                distances.update(dict.fromkeys(frontier, hops))
            self._distances[table] = distances
        return self._distances[table]

    def _walk(
        self, start: TableSchema, end: TableSchema, budget: int, seen: tuple[TableSchema, ...]
    ) -> Iterator[tuple[Step, ...]]:
        if start is end:
            yield ()
            return
        for step in self._steps.get(start, ()):
            if _end(step) not in seen and self._from(end).get(_end(step), budget) < budget:
                for rest in self._walk(_end(step), end, budget - 1, (*seen, _end(step))):
                    yield step, *rest


def _end(step: Step) -> TableSchema:
    return step[0].parent if step[1] else step[0].child

"""How a passage is laid down in the index, and read back."""

from __future__ import annotations

import json
from functools import lru_cache
from hashlib import blake2b

import tantivy

from lmm_agent.knowledge.aliases import alias_keys
from lmm_agent.knowledge.layout import Anchor, Block, BlockKind, Syntax
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.standing import Standing
from lmm_agent.knowledge.subjects import subject_keys
from lmm_agent.language.terms import searchable

WORDS = "words"
SUBJECTS = "subjects"
SOURCE = "source"
KEY = "key"
STANDING = "standing"
EVERY = "every"  # true for all; its frequency counts deleted passages too, as BM25's does
_RECORD = "record"

CONTEXT_REPEATS = 2
"""A word of the title or a heading counts as this many occurrences in the passage."""

_NUMBER_BITS = 20
# Several times faster than calling the enums, which every hit of a search would do.
_KINDS = {kind.value: kind for kind in BlockKind}
_SYNTAXES = {syntax.value: syntax for syntax in Syntax}
_STANDINGS = list(Standing)
_new = tuple.__new__
_HEADINGS, _ENTRIES, _BLOCKS, _SYNTAX, _STANDING, _PAGE_STARTS, _ANCHORS = map(
    Passage._fields.index,
    ("headings", "entries", "blocks", "syntax", "standing", "page_starts", "anchors"),
)
_to_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode
_from_json = json.JSONDecoder().raw_decode


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    # Terms are made in Python, so that questions, passages and sentences share one analysis.
    builder.add_text_field(WORDS, tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field(SUBJECTS, tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field(SOURCE, tokenizer_name="raw", index_option="basic")
    builder.add_integer_field(KEY, indexed=True, fast=True)
    builder.add_integer_field(STANDING, indexed=True, fast=True)
    builder.add_boolean_field(EVERY, indexed=True)
    builder.add_bytes_field(_RECORD, stored=True)
    return builder.build()


SCHEMA = _schema()


@lru_cache(maxsize=1 << 8)
def source_digest(source: str) -> str:
    """A document's id in a form of fixed length."""
    return blake2b(source.encode(errors="surrogatepass"), digest_size=16).hexdigest()


def passage_key(digest: str, number: int) -> int:
    """A number for a passage that does not depend on when it was added."""
    return (int(digest[:10], 16) << _NUMBER_BITS) + number


def encode(passage: Passage) -> tantivy.Document:
    """The passage as the index takes it."""
    context = searchable(passage.context)
    text = passage.readable_text()
    body = searchable(f"{passage.place} {passage.header} {text}")
    digest = source_digest(passage.source)
    record = tantivy.Document()
    record.add_text(WORDS, " ".join([context] * CONTEXT_REPEATS + [body]))
    record.add_text(SUBJECTS, " ".join([*subject_keys(passage), *alias_keys(text)]))
    record.add_text(SOURCE, digest)
    record.add_integer(KEY, passage_key(digest, passage.number))
    record.add_integer(STANDING, passage.standing)
    record.add_boolean(EVERY, True)
    record.add_bytes(_RECORD, _to_json(passage).encode())
    return record


def decode(record: tantivy.Document) -> Passage:
    """The inverse of ``encode``."""
    raw = _from_json(record[_RECORD][0].decode())[0]
    raw[_HEADINGS], raw[_ENTRIES] = tuple(raw[_HEADINGS]), tuple(raw[_ENTRIES])
    raw[_BLOCKS] = tuple([_new(Block, (_KINDS[kind], *rest)) for kind, *rest in raw[_BLOCKS]])
    raw[_SYNTAX], raw[_STANDING] = _SYNTAXES[raw[_SYNTAX]], _STANDINGS[raw[_STANDING]]
    raw[_PAGE_STARTS] = tuple(raw[_PAGE_STARTS])
    raw[_ANCHORS] = tuple([_new(Anchor, anchor) for anchor in raw[_ANCHORS]])
    return _new(Passage, raw)

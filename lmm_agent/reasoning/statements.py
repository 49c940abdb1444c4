"""Cuts text into statements: sentences, bullets joined to their lead-in, and rows of tables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import groupby

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.readable import Readable, readable
from lmm_agent.language import wordlists
from lmm_agent.language.annotator import SpanKind, annotate
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.language.terms import terms
from lmm_agent.lexicon import CORE
from lmm_agent.logic.acts import Act, Ask, Tell
from lmm_agent.reasoning.constants import known_words
from lmm_agent.semantics.domain import UnclearError
from lmm_agent.semantics.prose import read_sentence
from lmm_agent.semantics.spotting import has_phrase, opens_with

MAX_SENTENCE_WORDS = 50
"""A longer sentence is not parsed, and so is no premise."""

CLOSE = 0.25
"""How far behind the best a reading may score, and still be tried when that one fails."""

_BULLET = re.compile(r"\s*(?:[-*+•]|\(?\w{1,3}[.)])\s+")
_RUN_IN = re.compile(r"(?m)^\*\*([^*\n]{1,30}?)(?:[.:]\*\*|\*\*[.:])")  # "**Rent.** Rent falls due"
_CODE = re.compile(r"[=<>{}\[\]\\|]|\w\(|--|://|(?<!\S)/\w")


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    """What may be one premise. ``quotes`` are where a document says it: none for the asker.

    ``before`` is the statement ahead of it. ``topic`` is the subject of its entry, and ``names``
    has the names around it by their last word, or a person's first. A row has ``cells``, each
    under its header. ``heading`` has its headings, and the caption of its table or list.
    """

    text: str
    quotes: tuple[Evidence, ...] = ()
    before: Statement | None = field(default=None, repr=False)
    topic: str = ""
    names: Mapping[str, str] = field(default_factory=dict, repr=False)
    cells: tuple[tuple[str, str], ...] = ()
    is_listed: bool = False
    heading: str = ""
    terms: frozenset[str] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", frozenset(terms(self.text)))

    @property
    def work(self) -> float:
        """What it takes to parse, in words of short sentences."""
        words = self.text.count(" ") + 1
        return words * max(1, words / 8) ** 2

    def readings(self, today: date) -> tuple[Act, ...]:
        """Its likely readings, the best first. There are none unless it was read whole."""
        return () if self.cells else readings_of(self.text, today)


@lru_cache(maxsize=1 << 12)
def readings_of(sentence: str, today: date) -> tuple[Act, ...]:
    if sentence.count(" ") >= MAX_SENTENCE_WORDS or _CODE.search(sentence):
        return ()
    try:
        found = read_sentence(sentence, today).readings
    except UnclearError:
        return ()
    likeliest = Ask if sentence.endswith("?") else Tell
    found = tuple(reading for reading in found if isinstance(reading.act, likeliest)) or found
    return tuple(reading.act for reading in found if reading.score >= found[0].score - CLOSE)


def statements_of(text: str, quote: Evidence | None = None) -> list[Statement]:
    """The statements of plain sentences, such as the asker's own or a remembered one."""
    found: list[Statement] = []
    for start, end in sentence_spans(text):
        for clause in _clauses(text[start:end]):
            found.append(Statement(clause, (quote,) if quote else (), found[-1] if found else None))
    return found


def statements_in(passage: Passage) -> list[Statement]:
    """The statements of a passage, in order. Nothing is parsed yet."""
    blocks = [readable(passage.text, block, passage.syntax) for block in passage.blocks]
    label = passage.context.rpartition("\n")[2].partition(" (")[0]
    opening = next((b.text for b in blocks if b.block.kind is BlockKind.PARAGRAPH), "")
    topic = label if label and opening.removeprefix("The ").startswith(label.split()[0]) else ""
    names = _names(f"{label}. {passage.text}")
    found: list[Statement] = []
    labels = list(_RUN_IN.finditer(passage.text))
    for text, quotes, cells, is_listed in _with_exceptions(_pieces(passage, blocks)):
        start, before = quotes[0].start - passage.start, found[-1] if found else None
        own = [label for label in labels if label.start() <= start][-1:]
        if own and quotes[0].end - passage.start <= own[0].end():
            continue
        heading = "\n".join([passage.context, *(label[1] for label in own)])
        above = [b for b in blocks if b.block.start <= start]
        if cells or (above and above[-1].block.kind is BlockKind.ITEM):
            lead = [b.text for b in above if b.block.kind is BlockKind.PARAGRAPH][-1:]
            heading = "\n".join([heading, *(text for text in lead if _is_caption(text))])
        found.append(Statement(text, quotes, before, topic, names, cells, is_listed, heading))
    return found


def _is_caption(text: str) -> bool:
    return text.rstrip().endswith(":") or text.count(" ") < 4


_Piece = tuple[str, tuple[Evidence, ...], tuple[tuple[str, str], ...], bool]


def _pieces(passage: Passage, blocks: Sequence[Readable]) -> Iterator[_Piece]:
    header, lead = _cells(passage.header), None
    for kind, group in groupby(blocks, lambda block: block.block.kind):
        run = list(group)
        is_cut_off = run[0] is blocks[0] and passage.gap is not None  # from a lead-in, perhaps
        is_list = kind is BlockKind.ITEM and bool(lead or is_cut_off)
        if is_list and not _stands_alone(lead[0] if lead else "", run):
            yield from _listed(passage, lead, run) if lead else ()
        elif kind is BlockKind.HEADER_ROW:
            header = _cells(run[-1].text)
        elif kind is BlockKind.ROW:
            yield from _rows(passage, header, run)
        elif kind in (BlockKind.PARAGRAPH, BlockKind.ITEM):
            sentences = [found for block in run for found in _sentences(passage, block)]
            lead = sentences[-1] if sentences and sentences[-1][0].endswith(":") else None
            whole = ((text, quote) for text, quote in sentences if not text.endswith(":"))
            yield from (
                (part, (quote,), (), False) for text, quote in whole for part in _clauses(text)
            )
            continue
        lead = None


def _with_exceptions(pieces: Iterable[_Piece]) -> list[_Piece]:
    """A sentence such as "This does not apply to guests" is a part of the rule before it."""
    found: list[_Piece] = []
    for piece in pieces:
        clause, is_to_all = _exception_in(piece[0])
        if not (clause and found) or found[-1][2]:
            found.append(piece)
            continue
        for at in range(0 if is_to_all else len(found) - 1, len(found)):
            text, quotes, cells, is_listed = found[at]
            quotes = tuple(dict.fromkeys((*quotes, *piece[1])))
            found[at] = f"{text.rstrip('.')}, {clause}.", quotes, cells, is_listed
    return found


def _exception_in(sentence: str) -> tuple[str, bool]:
    """The clause that it would add to a rule, or "", and whether it adds that to all before it."""
    if re.search(_lists()["no_exception"], sentence, re.IGNORECASE):
        return "", False
    if found := re.fullmatch(_lists()["excepting"], sentence, re.IGNORECASE):
        return f"except {found['what']}", bool(found["all"])
    is_said = re.search(_lists()["exception"], sentence, re.IGNORECASE)
    return f"unless {sentence[0].lower()}{sentence[1:].rstrip('.')}" if is_said else "", False


def _rows(passage: Passage, header: Sequence[str], rows: Sequence[Readable]) -> Iterator[_Piece]:
    for row in rows:
        if len(cells := _cells(row.text)) == len(header) > 1:
            pairs = tuple(zip(header, cells, strict=True))
            text = ", ".join(f"{name}: {cell}" for name, cell in pairs)
            yield text, (passage.evidence(row.block.start, row.block.end),), pairs, False


def _sentences(passage: Passage, block: Readable) -> Iterator[tuple[str, Evidence]]:
    bullet = _BULLET.match(block.text) if block.block.kind is BlockKind.ITEM else None
    skip = bullet.end() if bullet else 0
    for start, end in sentence_spans(block.text[skip:]):
        text = " ".join(block.text[skip + start : skip + end].split())
        yield text, passage.evidence(*block.raw_span(skip + start, skip + end))


def _clauses(sentence: str) -> list[str]:
    """A semicolon parts two statements, unless what follows it takes something back."""
    label, _, rule = sentence.partition(": ")
    is_label = (
        label.count(" ") < 3 and label == label.capitalize() and label.replace(" ", "").isalpha()
    )
    if is_label and opens_with(rule, "rule.opening") and not has_phrase(label, "rule.governing"):
        sentence = rule
    first, *rest = parts = [part.strip() for part in sentence.split(";") if part.strip()] or [""]
    is_bound = any(opens_with(part, "rule.bound") for part in rest)
    return [sentence.replace(";", ",")] if is_bound else parts if first else []


def _lists() -> Mapping[str, str]:
    patterns: Mapping[str, str] = wordlists.table("reasoning")["lists"]
    return patterns


def _stands_alone(lead: str, items: Sequence[Readable]) -> bool:
    """Whether the bullets are sentences that hold whatever their lead-in says."""
    is_prose = all(re.search(r"^\S+\s+[A-Z].*\.$", item.text, re.DOTALL) for item in items)
    return is_prose and not has_phrase(lead, "rule.governing")


def _listed(
    passage: Passage, lead: tuple[str, Evidence], items: Sequence[Readable]
) -> Iterator[_Piece]:
    """Conditions make one statement with their lead-in, and other bullets one each."""
    opening, said = lead[0].rstrip(": "), []
    for item in items:
        bullet = _BULLET.match(item.text)
        text = " ".join(item.text[bullet.end() if bullet else 0 :].split())
        said.append(re.sub(r"(?:[,;] *(?:and|or)?|\.| or| and)$", "", text))
    said = [text[0].lower() + text[1:] if _is_common(text) else text for text in said]
    quotes = [passage.evidence(item.block.start, item.block.end) for item in items]
    if found := re.search(_lists()["conditions"], opening, re.IGNORECASE):
        is_any = found["any"] or any(item.text.rstrip().endswith(" or") for item in items)
        whole = passage.evidence(lead[1].start - passage.start, items[-1].block.end)
        joined = (" or " if is_any else " and ").join(said)
        yield f"{opening[: found.end('word')]} {joined}", (whole,), (), False
    else:
        pointer = re.search(_lists()["pointer"], opening, re.IGNORECASE)
        start, end = pointer.span() if pointer else (len(opening), len(opening))
        for text, quote in zip(said, quotes, strict=True):
            yield f"{opening[:start]} {text}{opening[end:]}".strip(), (lead[1], quote), (), True


def _is_common(item: str) -> bool:
    """Whether a bullet has its capital only because it opens the line."""
    first, second, *_ = (*item.split(), "", "")
    is_word = first[1:].islower() and any(s.word.islower() for s in CORE.senses(first.lower()))
    return (first.istitle() and opens_with(item, "rule.common")) or (
        is_word and not second[:1].isupper()
    )


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in row.strip().strip("|").split("|")]


def _names(text: str) -> dict[str, str]:
    found: dict[str, set[str]] = {}
    names = (
        span.value.replace("’", "'").removesuffix("'s")
        for span in annotate(text, kinds={SpanKind.NAME})
    )
    for name in (name for name in names if " " in name and name.istitle()):
        first, *_, last = name.split()
        found.setdefault(last.lower(), set()).add(name.lower())
        is_personal = name.count(" ") == 1 and last.lower() not in known_words("named_kinds")
        if is_personal and not any(_is_common(word) for word in (first, last)):
            found.setdefault(first, set()).add(name.lower())
    return {last: next(iter(names)) for last, names in found.items() if len(names) == 1}

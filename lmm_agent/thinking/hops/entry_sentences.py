"""The sentences of a passage, each with its subject and with its names and dates marked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from lmm_agent.core.answer import Evidence
from lmm_agent.knowledge.layout import BlockKind
from lmm_agent.knowledge.passages import Passage
from lmm_agent.knowledge.readable import readable
from lmm_agent.knowledge.subjects import heading_terms
from lmm_agent.language.names import name_spans, name_words
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.language.terms import terms, tokenize
from lmm_agent.lexicon import CORE
from lmm_agent.semantics.word_classes import is_past
from lmm_agent.thinking.hops.countries import is_nationality
from lmm_agent.thinking.hops.vocabulary import any_of, is_person_noun, pattern, words

MAX_SENTENCE_CHARS = 1_000
"""The rest of a longer sentence is not read."""

_MARK = re.compile(r"[§@](\d+)")
_BRACKETS = re.compile(r" ?\(([^()]*)\)")
# What goes on with a name in lower case: "d'Arc", "al-Din", "Jong-il".
_ELIDED = re.compile(
    r" (?:(?:de |of )?[a-z]{1,3}['’-])(?=[A-Z])[\w-]+|-[a-z]{2,5}\b(?<!born)(?<!based)"
)
_POSSESSIVE = re.compile(r"['’][sS]$")
_PRONOUN = re.compile(r"(?:he|she|it|they|(?P<owner>his|her|its|their))\b")
_NAMED = re.compile(r"(?:the )?(?P<name>§\d+)(?P<owner>'s)?|(?:the|this) (?P<noun>\w+)(?P<has>'s)?")


@dataclass(frozen=True, slots=True)
class EntrySentence:
    """``clause`` is the skeleton of what it says of its ``subject``, which is "" if unknown.

    ``asides`` are the skeletons of its brackets, and ``pieces`` the names and dates that the marks
    stand for. If it ``is_owner``, the subject only owns what the sentence is about: "Her son ...".
    ``stated`` is the skeleton from its subject up to any denial, and ``topic`` that of its passage.
    """

    text: str
    quote: Evidence
    subject: str
    clause: str
    asides: tuple[str, ...]
    pieces: tuple[str, ...]
    is_opening: bool
    is_owner: bool
    stated: str
    topic: str

    def spelt(self, skeleton: str) -> str:
        """A part of a skeleton, with its names and dates put back."""
        return _MARK.sub(lambda mark: self.pieces[int(mark[1])], skeleton).replace(" ,", ",")

    @property
    def dates(self) -> list[str]:
        return [self.pieces[int(number)] for number in re.findall(r"@(\d+)", self.stated)]

    def names(self, skeleton: str) -> list[str]:
        return [self.pieces[int(number)] for number in re.findall(r"§(\d+)", skeleton)]


def label_of(passage: Passage) -> str:
    """The heading or title that it stands under."""
    return (passage.title, *passage.headings)[-1]


def unqualified(label: str) -> str:
    """ "Mercury" for "Mercury (planet)"."""
    return re.sub(r"(?<=\S) ?\([^()]*\)$", "", label)


@lru_cache(maxsize=256)
def sentences_of(passage: Passage) -> tuple[EntrySentence, ...]:
    """A pronoun, a part of its name or "the film" stands for what the passage is about."""
    label = topic = subject = unqualified(label_of(passage))
    aliases, kinds = set(heading_terms(topic)), set[str]()
    found: list[EntrySentence] = []
    is_titled = bool(topic)
    for text, quote in _split(passage):
        whole, pieces = _skeleton(text, label)
        asides: list[str] = []
        while bracket := _BRACKETS.search(whole):
            asides.append(bracket[1].strip())
            whole = whole[: bracket.start()] + whole[bracket.end() :]
        fronted = pattern("subject", "fronted").match(whole)
        rest = whole[fronted.end() if fronted else 0 :]
        pronoun, named = _PRONOUN.match(rest), _NAMED.match(rest)
        name = pieces[int(named["name"][1:])] if named and named["name"] else ""
        is_opening = passage.opens and not found
        if is_opening:
            lead = re.split(r" (?:is|was|are|were) ", text)[0]
            is_titled &= bool(pronoun or not aliases or not aliases.isdisjoint(terms(lead)))
            is_titled &= not (name and _only_files(topic, name, passage))
            is_pointed = bool(named and named["noun"] and named["noun"] in topic.lower().split())
            subject = topic if is_titled or is_pointed else name
            topic = subject or label
            aliases, kinds = {*terms(topic), *terms(name)}, set(whole.split())
        elif name:
            is_word = is_titled and _is_common_word(name, passage)
            subject = topic if aliases.issuperset(terms(name)) else "" if is_word else name
        elif not pronoun:
            noun = named["noun"] if named else ""
            subject = (
                topic if noun in kinds else label if [noun] == label.lower().split()[-1:] else ""
            )
        else:
            is_topic = pronoun[0] == "it" and any(s.text.endswith(" it.") for s in found[-1:])
            subject = topic if is_topic else subject or topic  # "Ann maintains it. It ..."
            if subject == label and passage.headings and not is_titled:
                subject = ""  # a heading that its text does not take up: "Introduction"
        is_owner = bool(pronoun["owner"] if pronoun else named and (named["owner"] or named["has"]))
        is_owner &= not (is_opening and "'s" in topic.replace("’", "'"))
        said = text, quote, subject, _own(whole), tuple(asides), pieces
        found.append(EntrySentence(*said, is_opening, is_owner, _affirmed(rest), topic))
    return tuple(found)


def _only_files(title: str, name: str, passage: Passage) -> bool:
    """Whether a title says where a page on the name is kept: "People: Ann", "Acme notes"."""
    _, colon, last = title.rpartition(": ")
    is_filed = bool(colon) and set(terms(last)) <= set(terms(name))
    is_noted = title.removeprefix(f"{name} ") in words("pages")
    return (is_filed or is_noted) and title not in passage.text


def _is_common_word(name: str, passage: Passage) -> bool:
    """Whether it has its capital only from opening a sentence: "Little is known of her"."""
    senses = () if " " in name else CORE.senses(name.lower())
    is_common = bool(senses) and all(sense.word.islower() for sense in senses)
    return is_common and not re.search(rf"[a-z,] {re.escape(name)}\b", passage.text)


def is_entry(passage: Passage) -> bool:
    """Whether it opens with a name and says what that is, as in an encyclopaedia."""
    clause = next((s.clause for s in sentences_of(passage) if s.is_opening), "")
    return bool(re.match(r"(?:\w+ )?§", clause) and pattern("events", "kind").search(clause))


def names_in(text: str) -> Iterator[tuple[int, int]]:
    """Where each name is, with any rank after it and without the "'s"."""
    tokens = tokenize(text)
    start = end = 0
    for span in name_spans(text, tokens):
        first, last = tokens[span.start], tokens[span[-1]]
        if first.start < end:
            end = max(end, last.end)
            continue
        if not (end and _goes_on(text, (start, end), (first.start, last.end))):
            yield from _trimmed(text, start, end)
            start = first.start
        end = last.end
        if elided := _ELIDED.match(text, end):
            end = elided.end()
        if len(span) == 1 and not span.start and is_past(first.word) and first.word.endswith("n"):
            start = end = 0  # "Written and directed by"
    yield from _trimmed(text, start, end)


def _goes_on(text: str, name: tuple[int, int], following: tuple[int, int]) -> bool:
    """Whether the two are one: Anne, Duchess of Kent; Joan of Aragon and Sicily; Al "Bo" Holt."""
    gap, said = text[name[1] : following[0]], text[slice(*following)].lower().split()
    if re.fullmatch(r", (?:the |\d+\w\w )?", gap):
        return said[0].rstrip(".") in words("ranks")
    if gap == " and ":
        is_ranked = re.match(r", [A-Z]", text[following[1] :])
        return len(said) == 1 and not is_ranked and text[slice(*name)].split()[-2:-1] == ["of"]
    nicknames = re.finditer(r'[A-Z]\w+ ?["“] ?[A-Z]\w+["”] [A-Z]', text)
    return len(gap) < 4 and any(found.start() < name[1] < found.end() - 1 for found in nicknames)


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    *name, last = text[start:end].split() or [""]
    if len(name) > 1 and is_nationality(last) and text[end:].strip() in ("", "?"):
        end -= len(last) + 1  # "is Ann Holt Swiss?"
    if end and not is_nationality(text[start:end]):
        yield start, end - 2 * bool(_POSSESSIVE.search(text, start, end))


def _split(passage: Passage) -> Iterator[tuple[str, Evidence]]:
    for block in passage.blocks:
        if block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM):
            read, opened = readable(passage.text, block, passage.syntax), None
            spans = list(sentence_spans(read.text))
            for start, end in spans:
                opened = start if opened is None else opened
                text = read.text[opened:end]
                is_open = text.count("(") > text.count(")") and len(text) < MAX_SENTENCE_CHARS // 4
                if not is_open or end == spans[-1][1]:
                    quote = passage.evidence(*read.raw_span(opened, end))
                    yield " ".join(text[:MAX_SENTENCE_CHARS].split()), quote
                    opened = None


@cache
def _dates() -> re.Pattern[str]:
    month = any_of(w.title() for w in name_words("calendar") if not w.endswith("day"))
    day = r"\d\d?(?:st|nd|rd|th)?"
    full = rf"(?:{day} (?:of )?{month},? |{month} {day} ?,? |{month},? (?:of )?)\d{{3,4}}"
    year = r"(?<![$£€.,/])(?:1\d|20)\d\d|(?<=[(–])\d{3}|\d{3}(?= ?[–)])"
    return re.compile(rf"\b(?:{full}|{year})\b(?! ?BC|[,./]\d)")


def _skeleton(text: str, title: str) -> tuple[str, tuple[str, ...]]:
    """The ``title`` is one name, whatever words it has, where it opens the sentence."""
    head = len(title) if title and re.match(rf"{re.escape(title)}(?!\w|,? [A-Z])", text) else 0
    blanked = "," * head + text[head:]
    dates = [(*found.span(), "@") for found in _dates().finditer(blanked)]
    blanked = _dates().sub(lambda found: "," * len(found[0]), blanked)
    names = [(0, head)] * bool(head) + list(names_in(blanked))
    marks = sorted([*dates, *((*span, "§") for span in names)])
    skeleton: list[str] = []
    done = 0
    for number, (start, end, mark) in enumerate(marks):
        skeleton += re.sub("[§@]", " ", text[done:start].lower()), f"{mark}{number}"
        done = end
    whole = "".join(skeleton) + re.sub("[§@]", " ", text[done:].lower())
    spaced = " ".join(re.sub('["“”]', " ", whole).replace("’", "'").replace("(", " (").split())
    return spaced.replace(" ,", ","), tuple(text[start:end] for start, end, _ in marks)


def _own(skeleton: str) -> str:
    """Without its clauses about other things, and up to any denial."""
    skeleton = pattern("subject", "modifier").sub(
        lambda found: "" if is_person_noun(found["noun"]) else found[0], skeleton
    )
    while turn := pattern("subject", "turn").search(skeleton):
        start = turn.start("at") if turn["at"] else turn.start()
        back = None if turn["at"] else pattern("subject", "back").search(skeleton, turn.end())
        skeleton = skeleton[:start].rstrip(", ") + (skeleton[back.start() :] if back else "")
    return _affirmed(skeleton)


def _affirmed(skeleton: str) -> str:
    denial = pattern("subject", "denial").search(skeleton)
    return skeleton[: denial.start()] if denial else skeleton

"""Questions about two named things: which of them, whether both, and what they share."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from lmm_agent.core.answer import Answer
from lmm_agent.language import wordlists
from lmm_agent.language.negation import negations
from lmm_agent.language.numbers import find_numbers
from lmm_agent.language.terms import terms, tokenize
from lmm_agent.semantics.word_classes import is_past, lemma_of, uses_of
from lmm_agent.thinking.hops.chains import Reached, follow
from lmm_agent.thinking.hops.countries import nationalities_in
from lmm_agent.thinking.hops.entity_types import callings_in, definition_of, origin_of
from lmm_agent.thinking.hops.entry_sentences import EntrySentence
from lmm_agent.thinking.hops.events import Circumstance, circumstance_of, days_of, take_event
from lmm_agent.thinking.hops.findings import LIKELY, HopAnswer, concluded
from lmm_agent.thinking.hops.mentions import Masked
from lmm_agent.thinking.hops.paths import Hop
from lmm_agent.thinking.hops.research import Research, Subject
from lmm_agent.thinking.hops.roles import holders, role_named
from lmm_agent.thinking.hops.vocabulary import is_person_noun, take, words

_SIDE = r"(?:the )?(?:(?:[a-z]+ ){0,2}?)"
_PAIR = re.compile(rf"(?P<one>Xx[a-z]),? (?P<joint>or|and) {_SIDE}(?P<other>Xx[a-z])\b")
_AMONG = re.compile(r"(?i)\b(?:out of|(?:in )?between|among|of(?= Xx\w and Xx\w,))\s")
_POLAR = re.compile(r"(?i)(?:is|are|was|were|do|does|did|has|have)\b")

_Span = tuple[float, float]
_Measure = Callable[[Reached], tuple[_Span, HopAnswer] | None]


@dataclass(frozen=True, slots=True)
class Pair:
    """Two subjects, and the ``stem`` of the question without them, in lower case."""

    sides: tuple[Subject, Subject]
    stem: str
    is_choice: bool
    is_polar: bool


def pair_in(question: Masked) -> Pair | None:
    """The two names around the last "or" or "and", if the question is about both alike."""
    text = question.text
    if not (found := [None, *_PAIR.finditer(text)][-1]):
        return None
    stem = f"{text[: found.start()]} {text[found.end() :]}"
    is_choice = found["joint"] == "or" or bool(
        _AMONG.search(text[: found.end() + 1]) and re.search(r"(?i)\b(?:who|which)\b", stem)
    )
    stem = question.spelt(_AMONG.sub(" ", stem) if is_choice else stem)
    sides = question.subject(found["one"]), question.subject(found["other"])
    is_polar = bool(_POLAR.match(text)) and not is_choice
    return Pair(sides, stem.lower(), is_choice, is_polar)


def compared(pair: Pair, research: Research) -> Answer | None:
    """The answer, if the documents settle it and every word of the question was used."""
    if take(pair.stem.replace("n't", " not"), negations("verbal", "nominal"))[0]:
        return None
    if pair.is_choice:
        return _ranked(pair, research) if is_ranking(pair) else _fitting(pair, research)
    if pair.is_polar:
        return (
            _same_country(pair, research) or _same_holder(pair, research) or _both(pair, research)
        )
    return _shared_calling(pair, research)


def is_ranking(pair: Pair) -> bool:
    """Whether it asks which is more or less of something, which no one quote says."""
    orders = ("earlier", "later", "older", "younger", "longer", "more", "fewer")
    is_graded = any(
        word.endswith(("er", "est"))
        and max(uses_of(word).items(), key=lambda u: u[1].share)[0] in ("adjective", "adverb")
        for word in re.findall(r"[a-z]+", pair.stem)
        if word not in wordlists.function_words()
    )
    return is_graded or any(take(pair.stem, words(order))[0] for order in orders)


def _ranked(pair: Pair, research: Research) -> Answer | None:
    stem, order = pair.stem, ""
    for name in ("longer", "later", "earlier", "older", "younger", "more", "fewer"):
        said, left = take(stem, words(name))
        if said:
            stem, order = left, name
            break
    measure: _Measure
    if order in ("more", "fewer"):
        counted = pair.stem.partition(said)[2].strip(" ,?")
        stem = take(stem.replace(counted, " "), ("contains", "includes"))[1]
        measure = lambda reached: _count(counted, reached, research)  # noqa: E731
    elif order == "longer":
        measure = lambda reached: _lifetime(reached, research)  # noqa: E731
    elif order:
        events, stem = _events(stem, order)
        measure = lambda reached: _dated(events, reached, research)  # noqa: E731
    else:
        return None
    if (hops := _hops(stem, pair, research)) is None:
        return None
    sides = [list(filter(None, map(measure, follow(s, hops, research)))) for s in pair.sides]
    if not all(sides):
        return None
    spans = [(min(s[0] for s, _ in side), max(s[1] for s, _ in side)) for side in sides]
    least = 0 if spans[0][1] < spans[1][0] else 1 if spans[1][1] < spans[0][0] else None
    if least is None:
        return None
    winner = pair.sides[least if order in ("earlier", "older", "fewer") else 1 - least].name
    grounds = [finding for side in sides for _, finding in side]
    return concluded(winner, grounds, f"So the answer is {winner}.")


def _events(stem: str, order: str) -> tuple[list[str], str]:
    """The events whose dates may be meant, and the stem without their verb."""
    event, stem = take_event(stem)
    if event or order not in ("earlier", "later"):
        return [event] if event else ["birth", "founding", "release"], stem
    stem = take(stem, ("came", "come"))[1]
    verb, stem = take(stem, (word for word in stem.split()[1:2] if is_past(word) and terms(word)))
    return [verb] if verb else ["founding", "release"], stem  # "who joined first?"


def _hops(stem: str, pair: Pair, research: Research) -> list[Hop] | None:
    """The role in "which film has the director who ...". Other words must say what both are."""
    left = [token.word for token in tokenize(stem) if token.term and token.word != "one"]
    roles = [
        noun for noun in (lemma_of(word, "noun") for word in left[-1:]) if is_person_noun(noun)
    ]
    owned = rf"(?:\b(?:has|have|had|whose)\b|'s).* {left[-1]}\b|\b{left[-1]} of\b" if roles else ""
    is_owned = re.search(owned, stem)
    if roles and is_owned:
        return None if len(left) > 2 else [Hop(roles[0])]
    entries = [" ".join(s.text for s in research.entry(side)[:2]) for side in pair.sides]
    said = set(terms(" ".join(entries)))
    is_kind = all("noun" in uses_of(w) for w in left[-1:]) and said.issuperset(
        terms(" ".join(left[:-1]))
    )
    is_role = bool(roles) and role_named(roles[0]).is_listed and said.isdisjoint(terms(roles[0]))
    return [] if is_kind and not is_role else None


def _dated(
    events: Sequence[str], reached: Reached, research: Research
) -> tuple[_Span, HopAnswer] | None:
    for event in events:
        if found := circumstance_of(Circumstance(event, "when"), reached[0], research):
            first, last = map(date.toordinal, days_of(found.value))
            return (first, last), replace(found, before=reached[1])
    return None


def _lifetime(reached: Reached, research: Research) -> tuple[_Span, HopAnswer] | None:
    born, died = (_dated([event], reached, research) for event in ("birth", "death"))
    if not (born and died):
        return None
    span = died[0][0] - born[0][1], died[0][1] - born[0][0]
    claim = f"{reached[0].name} lived for about {int(sum(span) / 2 / 365.25)} years."
    return span, HopAnswer("", claim, (), (born[1], died[1]))


def _count(noun: str, reached: Reached, research: Research) -> tuple[_Span, HopAnswer] | None:
    """The one number that its entry gives of those things."""
    wanted, counts = terms(noun), {}
    for sentence in research.entry(reached[0]) if wanted else ():
        for number in find_numbers(sentence.text):
            after = [t.term for t in tokenize(sentence.text[number.end :])[: len(wanted) + 1]]
            if set(wanted) <= set(after) and all(after[:1]):
                claim = f"{reached[0].name} has {sentence.text[number.start : number.end]} {noun}."
                counts[number.value] = HopAnswer("", claim, (sentence.quote,), reached[1])
    if len(counts) != 1:
        return None
    ((value, finding),) = counts.items()
    return (value, value), finding


def _fitting(pair: Pair, research: Research) -> Answer | None:
    """The side whose entry has every word of the question, if the other's lacks some."""
    wanted = set(terms(pair.stem))
    entries = [research.entry(side) for side in pair.sides]
    said = [{t for s in entry for t in terms(s.spelt(s.clause))} for entry in entries]
    fits = [wanted <= found for found in said]
    if not (wanted and all(entries)) or fits[0] == fits[1]:
        return None
    at = fits.index(True)
    telling = wanted - said[1 - at]
    quotes = tuple(s.quote for s in entries[at] if not telling.isdisjoint(terms(s.text)))[:2]
    name = pair.sides[at].name
    return concluded(name, [HopAnswer(name, f"That is said of {name}.", quotes, (), LIKELY)])


def _same_country(pair: Pair, research: Research) -> Answer | None:
    asked, stem = take(pair.stem, [f"same {n}" for n in (*words("nationality"), *words("country"))])
    stem = take(take(stem, words("belonging"))[1], ("both",))[1]
    if not asked or (
        (hops := _hops(stem, pair, research)) is None and (hops := _role_in(stem)) is None
    ):
        return None
    grounds, countries = [], []
    for side in pair.sides:
        origins = [(origin_of(s, research), before) for s, before in follow(side, hops, research)]
        known = [(origin, before) for origin, before in origins if origin]
        grounds += [replace(origin[0], before=before) for origin, before in known]
        countries.append({country for origin, _ in known for country in origin[1].values()})
    if not all(countries):
        return None
    is_same = not countries[0].isdisjoint(countries[1])
    return concluded(is_same, grounds, f"So they are {'' if is_same else 'not '}of one country.")


def _same_holder(pair: Pair, research: Research) -> Answer | None:
    """ "Do A and B have the same manager?"."""
    left = [token.word for token in tokenize(pair.stem) if token.term and token.word != "both"]
    if left[-2:-1] != ["same"] or not is_person_noun(noun := lemma_of(left[-1], "noun")):
        return None
    if _hops(" ".join(word for word in left[:-2] if word != "share"), pair, research) != []:
        return None
    one, other = (holders(role_named(noun), side, research) for side in pair.sides)
    if not (one and other):
        return None
    is_same = any(Subject(a.value).is_called(b.value) for a in one for b in other)
    if not is_same and any(set(terms(a.value)) & set(terms(b.value)) for a in one for b in other):
        return None  # "Ann" may be "Ann Holt"
    return concluded(
        is_same, [*one, *other], f"So it is {'' if is_same else 'not '}the same {noun}."
    )


def _role_in(stem: str) -> list[Hop] | None:
    """That of "the directors of the films"."""
    found = re.search(r"(\w+) of\b", stem)
    noun = lemma_of(found[1], "noun") if found else ""
    return [Hop(noun)] if noun and is_person_noun(noun) and len(terms(stem)) <= 2 else None


def _both(pair: Pair, research: Research) -> Answer | None:
    """Yes if each is defined so. What a definition leaves out is not denied, but for a country."""
    stem = take(pair.stem, ("both",))[1]
    wanted = set(terms(stem))
    if not wanted or take(stem, ("same", "different"))[0] or not re.match("(?:are|were) ", stem):
        return None
    countries = set(nationalities_in(stem.title()).values())
    grounds = []
    for side in pair.sides:
        origin = origin_of(side, research)
        if countries and origin and countries.isdisjoint(origin[1].values()):
            return concluded(False, [origin[0]], f"So it is not true of {side.name}.")
        defined = definition_of(side, research)
        if defined and wanted <= set(terms(_predicate(defined, stem))):
            grounds.append(HopAnswer("", f"{side.name} is {defined[0]}.", (defined[1].quote,)))
    return concluded(True, grounds, "So it is true of both.") if len(grounds) == 2 else None


def _predicate(defined: tuple[str, EntrySentence], stem: str) -> str:
    """The definition, with where the thing is if that is asked."""
    definition, sentence = defined
    is_placed = re.search(r"\b(?:in|from)\b", stem)
    return f"located situated {sentence.spelt(sentence.clause)}" if is_placed else definition


def _shared_calling(pair: Pair, research: Research) -> Answer | None:
    asked, stem = take(pair.stem, words("calling"))
    defined = [definition_of(side, research) for side in pair.sides]
    for _ in range(2):
        stem = take(stem, words("sharing"))[1]
    if not asked or terms(stem) or not (defined[0] and defined[1]):
        return None
    one, other = (callings_in(found[0]) for found in defined if found)
    shared = [c for c in one if c in other]
    shared = shared or [
        c.split()[-1] for c in one if c.split()[-1] in {o.split()[-1] for o in other}
    ]
    if not shared:
        return None
    value = ", ".join(dict.fromkeys(shared))
    sides = zip(pair.sides, filter(None, defined), strict=True)
    grounds = [
        HopAnswer("", f"{side.name} is {kind}.", (said.quote,)) for side, (kind, said) in sides
    ]
    return concluded(value, grounds, f"So both are: {value}.")

"""Reads a question: which words are its topic, and what kind of answer it expects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, cached_property
from itertools import pairwise, takewhile

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import courtesies
from lmm_agent.language.inflection import is_verb_form, may_be_verb
from lmm_agent.language.terms import Token, term_of


class Expected(StrEnum):
    """Kinds of answer. ``grammars/questions.toml`` says which wording asks for which."""

    DATE = "date"
    NUMBER = "number"
    FREQUENCY = "frequency"
    PERSON = "person"
    PLACE = "place"
    NAME = "name"
    REASON = "reason"
    STEPS = "steps"
    MANNER = "manner"
    DEFINITION = "definition"
    CONTRAST = "contrast"
    YES_OR_NO = "yes or no"
    THING = "thing"


_LONGEST_SUBJECT = 4  # words
_EXPLAINED = frozenset(map(Expected, ("reason", "steps", "definition", "contrast", "yes or no")))


@dataclass(frozen=True)
class Question:
    """``asking`` and ``focus`` are positions in ``tokens``.

    In "how many rooms are free", ``asking`` is "how many" and ``focus`` is "rooms". Both are empty
    where the question has no such part.
    """

    text: str
    tokens: tuple[Token, ...]
    expected: Expected
    asking: range
    focus: range

    @cached_property
    def asking_phrase(self) -> str:
        return " ".join(self.tokens[at].word for at in self.asking)

    @cached_property
    def asks_for_subject(self) -> bool:
        """True of "who wrote it?", and not of "what did she write?"."""
        after = self.tokens[max(self.asking.stop, self.focus.stop) :][:2]
        if not after or self.asking.start or self.asking_phrase in ("when", "where", "why", "how"):
            return False
        return not _is_auxiliary(after[0].word) or is_verb_form(after[-1].word, past=True)

    @cached_property
    def main_verb(self) -> int | None:
        """The position of the verb, if what is asked for does it or has it done to it.

        It is "buy" in "which firm did Acme buy?", and "bought" in "who bought Acme?" and in "what
        was bought?". It is None where several words could be the verb.
        """
        words = [token.word for token in self.tokens]
        if self.asking_phrase not in ("what", "which", "who", "whom") or self.asking.start:
            return None
        start = max(self.asking.stop, self.focus.stop)
        helper = "".join(words[start : start + 1])
        if not _is_auxiliary(helper):
            is_verb = self.asks_for_subject and not _is_auxiliary("".join(words[1:2]))
            return start if is_verb and is_verb_form(helper) else None
        is_bare = helper in wordlists.grammar("questions")["bare_verb_after"].split()
        before_noun = wordlists.function_words(word_class="determiners") | {"to", "of"}
        found = [
            at
            for at in range(start + 1, len(words))
            if self.tokens[at].text.islower() and words[at - 1] not in before_noun
            if (may_be_verb(words[at]) if is_bare else is_verb_form(words[at], past=True))
        ]
        return found[0] if len(found) == 1 else None

    @property
    def is_after_be(self) -> bool:
        """Whether the focus follows "what is the", as "fee" does in "what is the fee for it?"."""
        before = [token.word for token in self.tokens[: self.focus.start]]
        return bool(self.focus) and before in (
            ["what", be, "the"] for be in ("is", "are", "was", "were")
        )

    @cached_property
    def owned(self) -> tuple[Token, list[Token]] | None:
        """The noun of "what is the size of a page?", and the words for what has it."""
        rest = self.tokens[self.focus.stop :]
        if not (self.head and self.is_after_be and rest and rest[0].word == "of"):
            return None
        owner = [token for token in rest if token.term]
        return (self.head, owner) if owner else None

    def is_the_askers_action(self, at: int) -> bool:
        """Whether token ``at`` is the verb of "can I ..." or "how to ..."."""
        if self.expected is Expected.STEPS and at == (self.asking.stop if self.asking else 0):
            return True
        if not at or self.tokens[at - 1].word not in ("i", "we", "you", "to"):
            return False
        return self.tokens[at].word in wordlists.word_set("verbs") and self.is_personal

    def is_qualifier(self, at: int) -> bool:
        """Whether token ``at`` narrows the noun after it, as "lost" does in "a lost book"."""
        if not 0 < at < len(self.tokens) - 1:
            return False
        before, token, noun = self.tokens[at - 1 : at + 2]
        if self.expected is Expected.YES_OR_NO and at == 1 and token.text.islower():
            return False  # "is parking free?"
        if not (token.term and noun.term) or is_verb_form(noun.word, past=True):
            return False
        determiners = wordlists.function_words(word_class="determiners")
        opens_phrase = before.word in determiners or at == self.asking.stop == self.focus.start
        is_whole_subject = before.word in ("is", "are") and noun is self.tokens[-1]
        return opens_phrase or is_whole_subject or not token.text.islower()

    @cached_property
    def qualified(self) -> list[tuple[Token, Token]]:
        """Each qualifier with its noun."""
        return [pair for at, pair in enumerate(pairwise(self.tokens)) if self.is_qualifier(at)]

    @cached_property
    def numbered(self) -> list[tuple[Token, Token]]:
        """Each word that digits follow, with them: "Python 3"."""
        pairs = pairwise(self.tokens)
        return [(a, b) for a, b in pairs if b.text[0].isdigit() and a.text[0].isalpha()]

    def is_redundant(self, term: str) -> bool:
        """Whether the interrogative already says it, as "how long" says "last"."""
        return term in _by_phrase("redundant").get(self.asking_phrase, ())

    @cached_property
    def wants_list(self) -> bool:
        """True of "which plans are there?" and "list the plans": it asks for several things."""
        if self.expected not in (Expected.THING, Expected.NAME) or not self.tokens:
            return False
        head = self.head if self.asking else self.tokens[-1]
        is_plural = head is not None and head.word.endswith("s") and head.term != head.word
        return (
            is_plural
            or self.tokens[0].word in wordlists.grammar("questions")["imperatives"].split()
        )

    @cached_property
    def wants_explanation(self) -> bool:
        """Whether a span or one sentence is seldom enough."""
        return self.expected in _EXPLAINED or self.wants_list

    @property
    def needs_figure(self) -> bool:
        """Whether nothing but a number or a date can answer it."""
        if self.expected is Expected.DATE:
            return self.asking_phrase != "when"
        is_price = self.asking_phrase == "how much" and not self.focus
        return is_price or self.asking_phrase in ("how many", "how big", "how large", "how high")

    @cached_property
    def asks_for_most(self) -> bool:
        """True of "how many can it hold?"."""
        words = {token.word for token in self.tokens}
        return self.asking_phrase == "how many" and not words.isdisjoint(("can", "may"))

    @cached_property
    def counted(self) -> Token | None:
        """The noun of "how many rooms" or of "the number of rooms"."""
        if self.asking_phrase == "how many":
            return self.head
        words = [token.word for token in self.tokens]
        after = (at + 2 for at in range(len(words) - 2) if words[at : at + 2] == ["number", "of"])
        focus = _focus(self.tokens, next(after, len(words)), after_be=False)
        return self.tokens[focus[-1]] if focus and self.expected is Expected.NUMBER else None

    @property
    def is_past(self) -> bool:
        """True of "when did it open?"."""
        verb = self.tokens[self.asking.stop :][:1]
        return any(token.word in ("did", "was", "were", "had") for token in verb)

    @cached_property
    def is_personal(self) -> bool:
        """Whether it says "I", "my" or "you", and so is in the asker's own words."""
        return not _askers().isdisjoint(token.word for token in self.tokens)

    @cached_property
    def is_about_changes(self) -> bool:
        """Whether it asks what is new, or in which version or when something came."""
        is_version = (name.term for name, _ in self.numbered)
        is_telling = (token.term in question_terms("changes") for token in self.tokens)
        return self.expected is Expected.DATE or any(is_telling) or any(is_version)

    @property
    def asks_who_holds_role(self) -> bool:
        """True of "who is the treasurer?", and not of "who is Ada?" or "who is the form for?"."""
        words, role = [token.word for token in self.tokens], self.tokens[3:]
        if len(words) < 4 or words[0] != "who" or words[1] not in ("is", "was"):
            return False
        is_determined = words[2] in ("the", "my", "our", "your")
        return is_determined and len(role) <= 3 and all(token.term for token in role)

    @property
    def implied(self) -> frozenset[str]:
        """Terms that an answer is likely to hold: "length" or "days" for "how long"."""
        return _by_phrase("implied").get(self.asking_phrase, frozenset())

    @cached_property
    def head(self) -> Token | None:
        """The last word of the focus, which names what is asked for."""
        return self.tokens[self.focus[-1]] if self.focus else None


def read_question(text: str, words: Sequence[Token]) -> Question:
    """``words`` are the tokens of ``text``. Bare keywords are a question too."""
    tokens = list(_spelled_out(words))
    is_described = bool(_opening(tokens, "descriptions"))
    tokens = _without_openings(tokens)
    expected, asking = _asking_phrase([token.word for token in tokens])
    focus = range(0)
    if is_described and not asking and len(tokens) <= _LONGEST_SUBJECT + 1:
        expected = Expected.DEFINITION
    if expected in (Expected.THING, Expected.NUMBER):
        focus = _focus(tokens, asking.stop, after_be=expected is Expected.THING)
    if expected is Expected.THING and _asks_what_it_is(tokens, asking):
        expected = Expected.DEFINITION
    elif expected is Expected.THING:
        expected = _kind_named(tokens, focus, asking)
    return Question(text, tuple(tokens), expected, asking, focus)


def kind_of_noun(term: str) -> Expected | None:
    """The kind of answer that a noun such as "year" or "city" asks for."""
    return _kind_of_noun().get(term)


def _kind_named(tokens: Sequence[Token], focus: range, asking: range) -> Expected:
    """The noun asked for decides, unless a word such as "maximum" asks for a number."""
    phrase = [token.term for token in tokens[asking.stop :]]
    names_noun_at_once = bool(asking) and focus.start == asking.stop
    if not names_noun_at_once and not question_terms("extremes").isdisjoint(phrase):
        return Expected.NUMBER
    heads = [tokens[at].term for at in focus] if asking else phrase
    return next(filter(None, map(kind_of_noun, heads[-1:])), Expected.THING)


def _spelled_out(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield token
        is_interrogative = token.word in wordlists.function_words(word_class="interrogatives")
        if is_interrogative and token.text.lower().endswith("s") and token.word[-1] != "s":
            yield Token(token.end - 1, token.end, "s", "is", "")


@cache
def question_terms(role: str) -> frozenset[str]:
    """The terms of one list under ``[words]`` in the grammar."""
    return frozenset(map(term_of, wordlists.grammar("questions")["words"][role].split()))


@cache
def _phrases(listed: str) -> list[list[str]]:
    return [phrase.split() for phrase in listed.split(",")]


@cache
def _kind_of_phrase() -> dict[tuple[str, ...], Expected]:
    phrases = wordlists.grammar("questions")["phrases"]
    return {tuple(p): Expected(kind) for kind, listed in phrases.items() for p in _phrases(listed)}


@cache
def _first_words() -> frozenset[str]:
    return frozenset(word for phrase in _kind_of_phrase() for word in phrase[:1])


@cache
def _kind_of_noun() -> dict[str, Expected]:
    nouns = wordlists.grammar("questions")["nouns"]
    return {term_of(n): Expected(kind) for kind, listed in nouns.items() for n in listed.split()}


@cache
def _by_phrase(section: str) -> dict[str, frozenset[str]]:
    listed = wordlists.grammar("questions")[section]
    return {phrase: frozenset(map(term_of, words.split())) for phrase, words in listed.items()}


@cache
def _askers() -> frozenset[str]:
    return frozenset(wordlists.grammar("questions")["askers"].split())


def _opening(tokens: Sequence[Token], role: str) -> int:
    """How many of the first tokens are a phrase of that list, if more follow."""
    words = [token.word for token in tokens]
    phrases = _phrases(wordlists.grammar("questions")[role])
    return max([len(p) for p in phrases if words[: len(p)] == p != words], default=0)


def _without_openings(tokens: list[Token]) -> list[Token]:
    """Without "tell me about", or the "so" of "so where is it?"."""
    skipped = max(_opening(tokens, "descriptions"), _opening(tokens, "orders"))
    if len(tokens) > 1 and tokens[0].word in courtesies("connectives") and _opens(tokens[1].word):
        skipped = 1
    return _without_openings(tokens[skipped:]) if skipped else tokens


def _opens(word: str) -> bool:
    return word in wordlists.function_words(word_class="interrogatives") or _is_auxiliary(word)


def _asking_phrase(words: Sequence[str]) -> tuple[Expected, range]:
    grammar = wordlists.grammar("questions")
    starts = [at for at, word in enumerate(words) if word in _first_words()]
    found = [phrase for at in starts if (phrase := _phrase_at(words, at))]
    if words and words[0] in grammar["polar"].split() and not _phrase_at(words, 0):
        return Expected.YES_OR_NO, range(1)
    if not found:
        commands = len(words) > 1 and words[0] in grammar["imperatives"].split()
        return Expected.THING, range(commands and not term_of(words[1]))
    first = found[0]
    if contrast := next((one for one in found if one[0] is Expected.CONTRAST), None):
        return contrast
    opens_clause = words[0] == "when" and words[1:2] and not _is_auxiliary(words[1])
    if len(found) > 1 and (first[1].start > 2 or opens_clause):
        # In "When it rains, what ...?" and "The man who won was whom?", the last one asks.
        return found[-1]
    return first


def _phrase_at(words: Sequence[str], at: int) -> tuple[Expected, range] | None:
    for end in range(min(at + 6, len(words)), at, -1):
        if kind := _kind_of_phrase().get(tuple(words[at:end])):
            return kind, range(at, end)
    return None


def _is_auxiliary(word: str) -> bool:
    return word in wordlists.function_words(word_class="auxiliaries")


def _focus(tokens: Sequence[Token], at: int, *, after_be: bool) -> range:
    """The noun phrase after the interrogative, looking through "is the" and "kind of"."""
    words = [token.word for token in tokens]
    if after_be and at < len(words) and words[at] in ("is", "are", "was", "were"):
        at += 1
    while at < len(words):
        if tokens[at].term in question_terms("classifiers") and words[at + 1 : at + 2] == ["of"]:
            at += 2
        elif words[at] in ("the", "a", "an", "other", "another", "one", "of"):
            at += 1
        else:
            break
    end = at
    while end < len(words) and tokens[end].term and not _ends_focus(tokens, end, end == at):
        end += 1
    return range(at, end)


def _ends_focus(tokens: Sequence[Token], at: int, is_first: bool) -> bool:
    word = tokens[at].word
    if word in wordlists.function_words(word_class="prepositions"):
        return True
    following = tokens[at + 1].word if at + 1 < len(tokens) else ""
    if _is_auxiliary(following) or following == "of":
        return False
    plural_or_verb = word.endswith("s") and is_first and following not in ("the", "a", "an")
    return is_verb_form(word) and not word.endswith("ing") and not plural_or_verb


def _asks_what_it_is(tokens: Sequence[Token], asking: range) -> bool:
    """ "What is a widget?" and "what does X mean?", but not "what is the size of X?"."""
    if not asking or asking.start or tokens[0].word != "what":
        return False
    rest = [token.word for token in tokens[asking.stop :]]
    if rest[-1:] in (["mean"], ["means"]) or rest[-2:] == ["stand", "for"]:
        return True
    if rest[:1] in (["does"], ["do"]) and rest[-1] == "do":
        return len(rest) > 2 and _askers().isdisjoint(rest)
    if rest[:1] not in (["is"], ["are"], ["was"], ["were"]):
        return False
    after = tokens[asking.stop + 1 + (rest[1:2] in (["a"], ["an"], ["the"])) :]
    subject = list(takewhile(lambda token: token.word not in ("in", "within"), after))
    is_name = all(token.is_identifier or not token.text.islower() for token in subject)
    is_bare = all(token.term for token in subject)
    if not subject or not is_bare or is_verb_form(subject[-1].word, past=True):
        return False
    return is_name or (rest[1] != "the" and len(subject) <= _LONGEST_SUBJECT)

"""Spots the phrases of ``vocab/key_phrases.toml`` among the tokens of a text, with no parse.

A list is named by its table and key there: "request.why". With a "?" after it, it may be absent.
"""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.terms import Token, split_pieces
from lmm_agent.semantics.preambles import Phrases, index_phrases, phrase_end


class Tokenised(NamedTuple):
    """A text with its ``words``, among which are its commas but not the mark that ends it."""

    text: str
    tokens: tuple[Token, ...]
    words: tuple[str, ...]

    def match(self, *lists: str, at: int = 0) -> int:
        """Where a phrase of each list ends, in turn from ``at``, or 0. Commas may part them."""
        for name in lists:
            end = phrase_end(self.words, at, _phrases(name.removesuffix("?")))
            if end == at and not name.endswith("?"):
                return 0
            at = end + (end > at and self.words[end : end + 1] == (",",))
        return at

    def is_only(self, *lists: str, at: int = 0) -> bool:
        """Whether they are all that it has from ``at`` on."""
        return self.match(*lists, at=at) == len(self.words) > at

    def find(self, *lists: str, at: int = 0) -> range:
        """The positions of their first match from ``at`` on. It is empty if there is none."""
        found = (range(n, self.match(*lists, at=n)) for n in range(at, len(self.words)))
        return next(filter(None, found), range(0))

    def ending(self, *lists: str) -> range:
        """The positions of their longest match that ends the text."""
        starts = (at for at in range(len(self.words)) if self.is_only(*lists, at=at))
        return range(next(starts, len(self.words)), len(self.words))

    def before(self, at: int) -> str:
        """The text up to a word, less the marks that part it from that."""
        return self.text[: self._offset(at)].rstrip(" ,;:-–—")

    def since(self, at: int, until: int | None = None) -> str:
        """The text from a word on, with any sign that clings to it."""
        text = self.text if until is None else self.before(until)
        return text[self.tokens[at - 1].end if at else 0 :].lstrip(" ,;:-–—")

    def _offset(self, at: int) -> int:
        return self.tokens[at].start if at < len(self.tokens) else len(self.text)


@lru_cache(maxsize=1 << 12)
def tokenised(text: str) -> Tokenised:
    tokens = tuple(split_pieces(text.rstrip(" .?!")))
    return Tokenised(text, tokens, tuple(token.word for token in tokens))


def has_phrase(text: str, *lists: str) -> bool:
    return bool(tokenised(text).find(*lists))


def opens_with(text: str, *lists: str) -> bool:
    return bool(tokenised(text).match(*lists))


@cache
def _phrases(name: str) -> Phrases:
    table, key = name.split(".")
    listed = wordlists.phrases(wordlists.table("key_phrases")[table][key])
    return index_phrases(" ".join(tokenised(phrase).words) for phrase in listed)

"""Reads the messages that mean something only as a turn: "yes", "never mind", "hello"."""

from __future__ import annotations

from functools import cache
from typing import Literal, get_args

from lmm_agent.language.terms import split_words
from lmm_agent.semantics.messages import read_message
from lmm_agent.semantics.preambles import Phrases, act_phrases, phrase_end

Reply = Literal[
    "withdrawal", "ignorance", "no", "pause", "all", "yes", "help", "farewell", "thanks", "greeting"
]

_LONGEST = 100  # characters


def read_reply(text: str) -> Reply | None:
    """The kind of a message that has nothing but such phrases. In a mixture, the wariest wins."""
    words = tuple(token.word for token in split_words(text)) if len(text) <= _LONGEST else ()
    if not words or words[0] not in _first_words():
        return None
    found, at = set(), 0
    while at < len(words):
        end, kind = max((phrase_end(words, at, listed), kind) for kind, listed in _kinds().items())
        if end == at:
            return None
        found.add(kind)
        at = end
    reply: Reply | None = next((kind for kind in get_args(Reply) if kind in found), None)
    if reply is None and words == ("please",):
        return "yes"
    return "pause" if reply in ("yes", "all") and "?" in text else reply


def after_phrases(text: str, name: str) -> str:
    """What follows the "corrections" or "repeats" that open the text, or "" if none does."""
    tokens, at = split_words(text), 0
    words = tuple(token.word for token in tokens)
    while (end := phrase_end(words, at, act_phrases(name))) > at:
        at = end
    return text[tokens[at - 1].end :].lstrip(" ,.!-") if 0 < at < len(words) else ""


def correction_in(text: str) -> str:
    """What is meant after all, in "no, 3" or "oops, I'm away then, I meant Monday"; or ""."""
    message = read_message(text)
    last = next((c for c in reversed(message.clauses[1:]) if c.corrects and c.at < c.end), None)
    is_explained = last and any(
        c.force == "report" for c in message.clauses if c.start < last.start
    )
    return (
        text[message.tokens[last.at].start :]
        if last and is_explained
        else after_phrases(text, "corrections")
    )


@cache
def _kinds() -> dict[str, Phrases]:
    listed = {kind: act_phrases(kind, "replies") for kind in get_args(Reply)[:-2]}
    return listed | {
        "thanks": act_phrases("", "", "thanks", "closings"),
        "greeting": act_phrases("", "", "greetings"),
        "": act_phrases("fillers", "replies", "softeners"),
    }


@cache
def _first_words() -> frozenset[str]:
    return frozenset().union(*_kinds().values())

"""Takes the courtesies of ``vocab/courtesies.toml`` off a request, for every ability alike."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Literal

from lmm_agent.language import wordlists

Courtesy = Literal[
    "greetings",
    "softeners",
    "requests",
    "enquiries",
    "thanks",
    "closings",
    "connectives",
    "mentions",
]

_PAUSE = re.compile(r"(?:[,;:.!]+|[-–—]+(?=\s)|\n)\s*")
_FIRST_WORD = re.compile(r"[^\W\d_]*")
_TRAILING = " \t\r\n.!?"
_LONGEST_CLOSING = 60  # characters
_MOST_IN_A_ROW = 8


@cache
def courtesies(*kinds: Courtesy) -> tuple[str, ...]:
    """The phrases of these kinds."""
    listed = wordlists.table("courtesies")
    return tuple(phrase for kind in kinds for phrase in wordlists.phrases(listed[kind]))


@lru_cache(maxsize=64)  # every ability asks about the same request
def without_courtesy(text: str, *, generic_you: bool = False) -> str:
    """The request itself: "what is it?" for "Hi, could you please tell me what is it? Thanks!".

    "Do you know" and its like become "tell me", which is dropped before a question word. A text
    that is nothing but courtesy is left as it is. With ``generic_you``, "can you bring a dog?" is
    taken to ask what anyone may do, and is left too.
    """
    lead, rest = _opening(without_closing(text))
    if request := _starting(rest, "requests"):
        more, order = _opening(rest[request.end() :])
        is_plain = order == rest[request.end() :] and not _starting(order, "enquiries")
        if order and not (generic_you and is_plain and rest.lower().startswith("can")):
            lead, rest = lead + more, order.rstrip("?").rstrip() or order
    if (enquiry := _starting(rest, "enquiries")) and (
        asked := _opening(rest[enquiry.end() :].lstrip(",: "))[1]
    ).strip(_TRAILING):
        rest = asked if _first_word(asked) in _interrogatives() else f"tell me {asked}"
    return lead + rest


def without_greeting(text: str) -> str:
    """The text less its opening "hi" or "please". "Could you" stays, and so does its end."""
    return "".join(_opening(text))


def without_closing(text: str) -> str:
    """The text less a last "thanks" or "please", unless that word is what it speaks of."""
    for _ in range(_MOST_IN_A_ROW):
        body = text.rstrip(_TRAILING)
        found = _closing().search(body, max(len(body) - _LONGEST_CLOSING, 0))
        if not found or not _closes(before := body[: found.start()], found):
            break
        kept = before.rstrip().rstrip(",;-–—").rstrip()
        is_question = "?" in text[len(body) :] and not kept.endswith("?")
        text = kept + "?" * is_question
    return text


def _closes(before: str, found: re.Match[str]) -> bool:
    words = before.lower().split()
    if not any(map(str.isalnum, before)) or words[-1].endswith(":"):
        return False
    if words[-1][-1] in ",;.!?-–—" or before.rstrip(" ").endswith("\n"):
        return True
    is_title = found.group()[0].isupper() and not before.isupper()  # "play Thank You"
    is_value = words[-1] in ("is", "was") and _interrogatives().isdisjoint(words)
    return not (found["set_off"] or is_title or is_value or words[-1] in courtesies("mentions"))


def _opening(text: str) -> tuple[str, str]:
    """The connectives that open a text, and what follows them and any greetings."""
    lead, rest = "", text.lstrip()
    for _ in range(_MOST_IN_A_ROW):
        if found := _starting(rest, "connectives"):
            after = _after_pause(rest[found.end() :])
            if not _starting(after, "connectives", "greetings", "softeners", *_FRAMES):
                break
            lead, rest = lead + rest[: len(rest) - len(after)], after
        elif (found := _starting(rest, "greetings", "softeners", "thanks")) and _opens(found):
            rest = _after_pause(rest[found.end() :])
        else:
            break
    return lead, rest


_FRAMES: tuple[Courtesy, ...] = ("requests", "enquiries", "thanks")


def _opens(found: re.Match[str]) -> bool:
    """Whether it is a courtesy with a request after it: not "Hello Kitty" or "thanks to Ann"."""
    rest = found.string[found.end() :]
    if not any(map(str.isalnum, rest)):
        return False
    if _PAUSE.match(rest) or found.group().strip().lower() in courtesies("softeners"):
        return True
    word = _first_word(rest)
    is_grammar = word in wordlists.function_words(group="unindexed") - _prepositions()
    is_verb = word in wordlists.word_set("verbs") and rest[0].islower()
    return is_grammar or is_verb or rest[0].isdigit() or bool(_starting(rest, "softeners"))


def _after_pause(text: str) -> str:
    return text[pause.end() :] if (pause := _PAUSE.match(text)) else text


def _first_word(text: str) -> str:
    found = _FIRST_WORD.match(text)
    return found.group().lower() if found else ""


def _starting(text: str, *kinds: Courtesy) -> re.Match[str] | None:
    return _pattern(*kinds).match(text)


@cache
def _pattern(*kinds: Courtesy) -> re.Pattern[str]:
    # "hi-fi", "hello.py" and "hello()" are no greetings.
    return re.compile(rf"(?:{_any_of(*kinds)})(?=[\s,;!?]|[.:]+(?:\s|$)|$)[ \t]*", re.IGNORECASE)


@cache
def _closing() -> re.Pattern[str]:
    free, set_off = _any_of("thanks", "softeners"), _any_of("closings")
    return re.compile(rf"(?<=[\s,])(?:{free}|(?P<set_off>{set_off}))$", re.IGNORECASE)


def _any_of(*kinds: Courtesy) -> str:
    longest_first = sorted(courtesies(*kinds), key=len, reverse=True)
    return "|".join(p.replace(" ", r"\s+").replace("'", "['’]?") for p in longest_first)


def _interrogatives() -> frozenset[str]:
    return wordlists.function_words(word_class="interrogatives")


def _prepositions() -> frozenset[str]:
    return wordlists.function_words(word_class="prepositions")

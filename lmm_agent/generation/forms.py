"""From base forms to written English: endings, "a" or "an", spaces and capitals."""

from __future__ import annotations

from collections.abc import Sequence

from lmm_agent.language import wordlists

_MARKS = frozenset(",.?")


def with_s(word: str) -> str:
    """The form of a verb after "she", which is also the plural of a regular noun."""
    endings: list[list[str]] = wordlists.table("text_forms")["s_endings"]
    ending, replacement = next(pair for pair in endings if word.endswith(pair[0]))
    return word.removesuffix(ending) + replacement


def plural(noun: str) -> str:
    irregular: dict[str, str] = wordlists.table("text_forms")["plurals"]
    return irregular.get(noun) or with_s(noun)


def indefinite_article(word: str) -> str:
    sounds = wordlists.table("text_forms")["article"]
    vowel, consonant = (tuple(sounds[key].split()) for key in ("vowel_sounds", "consonant_sounds"))
    return "an" if word.startswith(vowel) and not word.startswith(consonant) else "a"


def as_sentence(words: Sequence[str]) -> str:
    """Join words and marks. Every "a" takes the form that the next word needs."""
    text = ""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        written = indefinite_article(following) if word == "a" else word
        text += written if word in _MARKS or not text else f" {written}"
    text = text.removesuffix(".") if text.endswith("..") else text  # "in the U.S."
    return text[0].upper() + text[1:] if text.split()[0].islower() else text  # "iPhones"

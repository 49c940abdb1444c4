"""Tells the forms of common verbs by their endings and by the list of irregular ones."""

from __future__ import annotations

from functools import cache, lru_cache

from lmm_agent.language import wordlists


@lru_cache(maxsize=1 << 14)
def is_verb_form(word: str, *, past: bool = False) -> bool:
    """Whether a folded word is a verb such as "runs", "running" or, alone if ``past``, "ran"."""
    verbs = wordlists.word_set("verbs")
    is_regular = word.endswith("ed") and len(word) > 4 and word[-3] != "e" and word != "hundred"
    if word in _irregular_forms() or is_regular:
        return True
    if past or word in verbs:
        return False
    if word.endswith("ing"):
        return not verbs.isdisjoint((word[:-3], f"{word[:-3]}e", word[:-4]))
    return word.endswith("s") and not verbs.isdisjoint((word[:-1], word[:-2], f"{word[:-3]}y"))


def may_be_verb(word: str) -> bool:
    """Whether a folded word is a verb in its base form or its past."""
    return word in wordlists.word_set("verbs") or is_verb_form(word, past=True)


@cache
def _irregular_forms() -> frozenset[str]:
    rows = (line.split() for line in wordlists.lines("irregular"))
    verbs = wordlists.word_set("verbs")
    return frozenset(form for base, *forms in rows if base in verbs for form in forms)

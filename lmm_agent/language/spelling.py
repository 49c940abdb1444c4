"""Slips of the keyboard."""

from __future__ import annotations

from string import ascii_lowercase


def slips(word: str) -> list[str]:
    """What may have been meant: the words one swap, omission, addition or change away.

    The likelier kinds of slip come first. The first letter is taken to be right unless swapped.
    """
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    swapped = (head + tail[1] + tail[0] + tail[2:] for head, tail in cuts[:-2])
    completed = (head + c + tail for head, tail in cuts[1:] for c in ascii_lowercase)
    shortened = (head + tail[1:] for head, tail in cuts[1:-1])
    changed = (head + c + tail[1:] for head, tail in cuts[1:-1] for c in ascii_lowercase)
    candidates = dict.fromkeys((*swapped, *completed, *shortened, *changed))
    return [candidate for candidate in candidates if candidate != word]

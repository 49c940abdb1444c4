"""What a message asks of memory, by the force of its clauses and their first verb."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from lmm_agent.language import wordlists
from lmm_agent.language.courtesy import without_courtesy
from lmm_agent.memory.wording import phrases, words
from lmm_agent.semantics.forces import is_inverted
from lmm_agent.semantics.messages import Utterance, read_message
from lmm_agent.semantics.preambles import phrase_end

Deed = Literal[
    "keep",  # remember that ..., whatever follows
    "keep clause",  # "note the differences between the plans" has none, and is no fact
    "keep task",  # remember to ..., which may be meant for a tool that sets reminders
    "report",  # nothing says to keep it
    "forget",
    "review",
    "enquire",  # tell me about ..., which may as well be put to the documents
    "ask",
]


class ForgetTarget(NamedTuple):
    """No ``text`` is everything. If it ``is_wide``, whatever mentions it is meant."""

    text: str = ""
    is_wide: bool = False


@lru_cache(maxsize=64)  # each of the three tools asks
def deeds_in(request: str) -> dict[Deed, str]:
    """Each thing that it may be asking for, with the words that say of what."""
    said = read_message(" ".join(without_courtesy(request).split()))
    if not said.words:
        return {}
    start = 0
    while start < len(said.words) - 1 and (end := _opening_end(said, start)) > start:
        start = min(end, len(said.words) - 1)
    framed = next((clause.at for clause in said.clauses if clause.end > clause.at >= start), start)
    found: dict[Deed, str] = {}
    for at in range(min(framed + 1, len(said.words))):
        frame = said.words[:at]
        if "you" in frame or words("first_person").isdisjoint(frame):  # not "can I forget it?"
            found = dict((*_keeping(said, at), *_forgetting(said, at))) | found
    return dict((*_telling(said, start), *_asking(said, start))) | found


def topic_in(text: str) -> ForgetTarget:
    """Of "my desk", "everything about Priya" or "all that you know"."""
    said = read_message(text)
    about = said.words.index("about") if "about" in said.words else len(said.words)
    is_all = bool(about) and _is_what_is_held(said.words[:about], may_be_bare=True)
    if about and not is_all:
        return ForgetTarget() if said.words == ("me",) else ForgetTarget(text)
    if said.words[about + 1 :] in ((), ("me",)):
        return ForgetTarget() if is_all or said.words[1:] else ForgetTarget(text)
    is_own = said.words[about + 1] in words("possessives")
    return ForgetTarget(_from(said, about + 1), is_wide=is_all or not is_own)


def is_personal(topic: str) -> bool:
    """Whether a topic is for memory even if no fact fits."""
    return not (words("first_person") | {"everything"}).isdisjoint(read_message(topic).words)


def may_be_news(report: str, *, has_facts: bool) -> bool:
    """Whether a report is worth parsing: it is of the speaker, or may change a known fact."""
    said = read_message(report)
    is_own = not words("first_person").isdisjoint(said.words[:5])
    return is_own or (has_facts and said.clauses[0].force == "report")


def _opening_end(said: Utterance, at: int) -> int:
    """ "Update" opens "update: my desk is C4", but is the verb of "update my desk to C4"."""
    is_verb = said.words[at] in words("orders") and "to" in said.words and said.is_joined(at + 1)
    return at if is_verb else phrase_end(said.words, at, phrases("openings"))


def _from(said: Utterance, at: int) -> str:
    """The text from a word on, with any sign before it."""
    if at >= len(said.words):
        return ""
    start = said.tokens[at].start
    return said.text[start - len(said.gaps[at].rpartition(" ")[2]) * (" " in said.gaps[at]) :]


def _named(said: Utterance, at: int) -> str:
    """What a request names from a word on, less its last marks and any "for me"."""
    end = len(said.words)
    if end - 2 > at and phrase_end(said.words, end - 2, phrases("closings")) == end:
        return said.written(at, end - 2)
    return _from(said, at).rstrip(".!? ")


def _is_queried(said: Utterance) -> bool:
    """A question mark inside a value, such as a URL, does not count."""
    return "?" in said.gaps[-1] or any("?" in gap and " " in gap for gap in said.gaps)


def _is_asking(word: str) -> bool:
    return word in wordlists.function_words(word_class="interrogatives") | {"if", "whether"}


def _keeping(said: Utterance, at: int) -> Iterator[tuple[Deed, str]]:
    verb = phrase_end(said.words, at, phrases("keeping"))
    end = max(verb, phrase_end(said.words, at, phrases("asides")))
    if end == at or _is_queried(said):
        return
    end = phrase_end(said.words, end, phrases("closings"))
    word = "".join(said.words[end : end + 1])
    after = phrase_end(said.words, end + 1, phrases("closings")) if word else end
    if verb > at and (word == "that" or (word == "this" and ":" in said.gaps[after])):
        yield "keep", _from(said, after).rstrip(".")
    elif verb > at and ":" in said.gaps[end]:
        yield "keep", _from(said, end).rstrip(".")
    elif word == "to" and said.words[at:end] == ("remember",):
        yield "keep task", _from(said, end).rstrip(".")
    elif word != "to" and not _is_asking(word):
        yield "keep clause", _from(said, end).rstrip(".")


def _telling(said: Utterance, start: int) -> Iterator[tuple[Deed, str]]:
    """A report, perhaps with "remember that" after it."""
    if _is_queried(said) or is_inverted(said.words[start:]):
        return
    last = said.clauses[-1]
    verb = phrase_end(said.words, last.at, phrases("keeping"))
    is_pointed = verb > last.at and "".join(said.words[verb : verb + 1]) in words("pointers")
    if (
        last.start
        and is_pointed
        and phrase_end(said.words, verb + 1, phrases("closings")) == last.end
    ):
        yield "keep", said.without(last.start, last.end).rstrip(".!,; ")
    at = start + 2 * (said.words[start : start + 2] == ("you", "can"))
    is_order = "".join(said.words[at : at + 1]) in words("orders")
    if is_order or said.clause(start).force in ("report", "renunciation", "fragment"):
        yield "report", _from(said, at).rstrip(".")


def _forgetting(said: Utterance, at: int) -> Iterator[tuple[Deed, str]]:
    if (end := phrase_end(said.words, at, phrases("forgetting"))) > at:
        if not set(said.words[end:]) <= words("pointers") | {"about"}:  # "forget it"
            yield "forget", _named(said, end)
    elif said.words[at] in words("erasing"):
        for place in range(at + 2, len(said.words)):
            if phrase_end(said.words, place, phrases("from_memory")) > place:
                yield "forget", said.written(at + 1, place)
        if said.words[-2:] == ("about", "me") and not topic_in(_named(said, at + 1)).text:
            yield "forget", _named(said, at + 1)


def _asking(said: Utterance, start: int) -> Iterator[tuple[Deed, str]]:
    at = phrase_end(said.words, start, phrases("showing"))
    ends = (i for i in range(at, len(said.words)) if said.words[i] in ("about", "of"))
    about = next(ends, len(said.words))
    head, topic = said.words[at:about], _named(said, about + 1)
    is_own = not words("first_person").isdisjoint(said.words[about + 1 : about + 2])
    if _is_what_is_held(head):
        yield "enquire" if "know" in head and not is_own else "review", topic
    elif not head and said.words[start : about + 1] == ("tell", "me", "about"):
        yield "enquire", topic
    at = phrase_end(said.words, start, phrases("recalling"))
    word = "".join(said.words[at : at + 1])
    if at > start and (_is_asking(word) or word in words("possessives")):
        yield "ask", _named(said, at)
    elif (is_inverted(said.words[start:]) and said.words[start] not in words("modals")) or (
        said.words[start] == "my" and _is_queried(said)
    ):
        yield "ask", _named(said, start)


def _is_what_is_held(said: tuple[str, ...], *, may_be_bare: bool = False) -> bool:
    """Whether these words name what memory holds: "what did I tell you", "all you remember"."""
    idle = wordlists.function_words(word_class="auxiliaries") | words("review_fillers")
    own = tuple(word for word in said if word not in idle | words("wholes"))
    if not own:
        return may_be_bare and not {"everything", "all"}.isdisjoint(said)
    is_held = phrase_end(own, 0, phrases("holding")) == len(own)
    return is_held and (own[-1] == "me" or not words("wholes").isdisjoint(said))

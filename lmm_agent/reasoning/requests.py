"""Tells from its tokens, with no parse, what kind of request a text is: most need no proof."""

from __future__ import annotations

from itertools import pairwise

from lmm_agent.language.annotator import AMOUNTS, MOMENTS, annotate, with_hedge
from lmm_agent.language.courtesy import without_closing, without_greeting
from lmm_agent.language.sentences import sentence_spans
from lmm_agent.semantics.replies import read_reply
from lmm_agent.semantics.spotting import Tokenised, has_phrase, opens_with, tokenised

_LONGEST_FIGURE = 4  # words


def is_why(text: str) -> bool:
    return tokenised(text).is_only("request.joining?", "request.why")


def yes_or_no(text: str) -> bool | None:
    """What a bare reply says, if it is one: "yes", "no, it isn't", "I do"."""
    said = tokenised(without_closing(text))
    short = said.ending("english.pronoun", "reply.auxiliary", "english.denial?")
    values: set[bool | None] = {said.words[-1] != "not"} if short else set()
    if lead := said.before(short.start):
        is_assent = has_phrase(lead, "reply.assent") and "yes" not in said.words
        values.add(None if is_assent else _truth(lead))
    return values.pop() if len(values) == 1 and "?" not in text else None


def _truth(reply: str) -> bool | None:
    kind = read_reply(reply) or reply.lower().rstrip(".!")
    return {"yes": True, "true": True, "no": False, "false": False}.get(kind)


def gives_up(text: str) -> bool:
    """Whether it is a reply such as "never mind" or "I don't know"."""
    return read_reply(text) in ("withdrawal", "ignorance")


def is_first_person(text: str) -> bool:
    return has_phrase(text, "request.speaker")


def is_reply(text: str) -> bool:
    """Whether it could give a fact that was asked for, rather than ask or order something new."""
    spans = annotate(text, kinds=AMOUNTS | MOMENTS) if text.count(" ") < _LONGEST_FIGURE else ()
    is_figure = any(not with_hedge(text, span).start for span in spans)
    is_stated = opens_with(text, "reply.stating") and not opens_with(
        text, "reply.stating", "reply.wishing"
    )
    is_bare = yes_or_no(text) is not None or gives_up(text)
    return (is_figure or is_stated or is_bare) and "?" not in text


def may_need_proof(request: str) -> bool:
    """A yes-or-no question does, and any other that comes with a case."""
    stated, question = parts_of(request)
    said = tokenised(question)
    if stated or not said.match("request.asking"):
        return bool(question)
    speaker = said.find("request.speaker")
    has_figure = speaker and any(word[0].isdigit() for word in said.words[speaker.stop :])
    is_own = said.match("request.amount") and said.find("request.own")
    is_supposed = said.find("request.supposing", "request.speaker")
    return bool(has_figure or is_own or is_supposed) or asks_price_for_count(question)


def asks_price_for_count(question: str) -> bool:
    """ "How much is parking for 3 hours?" is a case, though it speaks of nobody."""
    said = tokenised(question)
    counted = any(one == "for" and two[0].isdigit() for one, two in pairwise(said.words[:-1]))
    return counted and said.words[:2] == ("how", "much")


def has_premise(request: str) -> bool:
    """Whether it has more than one clause, or supposes something."""
    said = tokenised(request)
    return bool(said.find("request.premise") or any(mark in said.text[:-1] for mark in ".,;:!?\n"))


def has_relative(question: str) -> bool:
    return bool(tokenised(question).find("request.relative", at=2))


def asks_what_is_allowed(question: str) -> bool:
    is_described = opens_with(question, "english.be") and has_phrase(question, "request.allowed")
    return is_described or opens_with(question, "request.may")


def asks_own_amount(request: str) -> bool:
    """Whether the asker tells of their own case, and then asks how much or how many."""
    stated, question = parts_of(request)
    return any(map(is_first_person, stated)) and opens_with(question, "request.amount")


def parts_of(request: str) -> tuple[list[str], str]:
    """The sentences that state something, and the question at the end, or "" if there is none."""
    text = without_closing(without_greeting(request)).strip()
    *stated, question = _with_claim_asked([text[a:b] for a, b in sentence_spans(text)] or [""])
    if not _asks(said := tokenised(question)) and (splice := _splice(said)) is not None:
        is_supposed = said.words[0] == "if"
        if not (is_supposed or is_first_person(said.before(splice.start))):
            return [], ""  # "in 1950, who ..." states nothing
        stated.append(said.since(is_supposed, splice.start) + ".")
        question = said.since(splice.stop)
    if not _asks(tokenised(question := _unlinked(question))):
        return [], ""
    return list(map(_unlinked, stated)), question[0].upper() + question[1:].rstrip(".?! ") + "?"


def _asks(said: Tokenised, at: int = 0) -> bool:
    return any(
        said.match(name, at=at) for name in ("request.asking", "english.polar", "request.testing")
    )


def _unlinked(sentence: str) -> str:
    said = tokenised(sentence)
    return said.since(at) if (at := said.match("request.linking")) else sentence


def _splice(said: Tokenised) -> range | None:
    """What stands between a statement and a question in one sentence: ", so"."""
    for at in range(1, len(said.words)):
        gap = said.text[said.tokens[at - 1].end : said.tokens[at].start]
        is_marked = said.words[at - 1] in (",", ";") or " -" in gap or "—" in gap
        start = said.match("request.joining?", at=at)
        if is_marked and "," not in said.words[at:] and _asks(said, start):
            return range(at, start)
    return None


def _with_claim_asked(sentences: list[str]) -> list[str]:
    """ "Ann is tall. True or false?" and its like end in a question about that claim."""
    *before, last = sentences
    said, lead = tokenised(last), tokenised(before[-1] if before else "")
    is_asked = last.endswith("?")
    is_tested = said.is_only("request.last_claim?", "request.truth") or said.is_only(
        "request.following"
    )
    tag = said.ending("request.truth")
    if before and is_asked and is_tested:
        claim = before.pop()
    elif lead.is_only("request.next_claim", "request.truth") or lead.is_only("request.testing"):
        claim, before = last, before[:-1]
    elif is_asked and tag and said.words[tag.start - 1] == "," and said.words.count(",") == 1:
        claim = said.before(tag.start)
    elif (at := said.match("request.next_claim", "request.truth")) and ":" in last:
        claim = said.since(at)
    else:
        return sentences
    return [*before, f"True or false: {claim}"]

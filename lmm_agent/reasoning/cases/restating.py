"""Sentences of a policy that are no claims: orders, and remarks on the rules before them."""

from __future__ import annotations

from lmm_agent.reasoning.cases.modals import is_base_verb
from lmm_agent.semantics.spotting import Tokenised, tokenised

_LONGEST_NAME = 3  # words, as in "these rates" and "both of these conditions"


def statements_for(sentence: str) -> list[str]:
    """The sentences to parse for it, the likeliest first. An order is what you must do."""
    said = tokenised(sentence)
    is_led = said.match("order.lead") and "," in said.words
    start = said.words.index(",") + 1 if is_led else 0
    polite = said.match("order.polite", at=start) or start
    verb = said.match("order.denial", at=polite) or polite
    action = said.since(verb)
    word, _, rest = action.rstrip(".!").partition(" ")
    if not ((rest or verb > polite) and is_base_verb(word)):
        return [sentence]
    action = action[0].lower() + action[1:]
    if not (is_led or verb > polite) and (promise := _promise(tokenised(action))):
        return [promise]
    lead = f"{said.before(start)}, " if is_led else ""
    duty = f"{lead}you must {'not ' * (verb > polite)}{action}"
    is_plain = verb > polite or said.match("order.object", at=verb + 1)
    return [duty, sentence] if is_plain else [sentence, duty]


def _promise(order: Tokenised) -> str:
    """ "Book by May and you will save" as a rule, or ""."""
    is_deed = any(order.match(name, at=1) for name in ("order.object", "order.bound"))
    has_figure = "".join(order.words[1:2])[:1].isdigit()
    joint = order.find("order.reward", at=2) if is_deed or has_figure else None
    return f"If you {order.before(joint.start)}, {order.since(joint.start + 1)}" if joint else ""


def scope_in(sentence: str) -> str:
    """Whom the rules before it are for, in "these rates apply to members only", or ""."""
    said = tokenised(sentence)
    if not (start := said.match("remark.these")):
        return ""
    link = said.find("remark.only?", "remark.applying", "remark.only?", "remark.to", at=start)
    if not link or link.start - start >= _LONGEST_NAME:
        return ""
    return said.since(link.stop, said.ending("remark.only").start).rstrip(".")


def makes_necessary(sentence: str) -> bool:
    """Whether it says that all the conditions before it must be met."""
    said = tokenised(sentence)
    if at := said.match("remark.unmet", "remark.all"):
        return bool(said.find("english.denial", at=at) or "cannot" in said.words)
    needed = said.find("remark.needed") if said.match("remark.all") else None
    return bool(needed and needed.start <= 1 + _LONGEST_NAME)


def is_for_the_rest(cell: str) -> bool:
    """Whether a row with this first cell is for all that the rows above leave."""
    said = tokenised(cell)
    others = said.match("remark.every?", "remark.others")
    return said.is_only("remark.elsewhere") or 0 < others >= len(said.words) - 1

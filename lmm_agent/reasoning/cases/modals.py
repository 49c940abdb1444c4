"""Puts the many ways to allow, forbid, require or excuse a deed as "may" and "must"."""

from __future__ import annotations

import re
from dataclasses import replace

from lmm_agent.logic import forms as f
from lmm_agent.logic.forms import head_of
from lmm_agent.reasoning.amounts import amount_of
from lmm_agent.reasoning.cases.gists import Gist, RoleFiller, gists_of, words_of
from lmm_agent.reasoning.cases.word_entailment import is_living, policy_words
from lmm_agent.reasoning.constants import key_of, wording
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.semantics.word_classes import is_past, is_plural, lemma_of, uses_of

_MODALS = {
    "permitting": ("may", True),
    "forbidding": ("may", False),
    "requiring": ("must", True),
    "excusing": ("must", False),
}


def with_modal(gist: Gist) -> Gist:
    """ "Parking is prohibited" says that one may not park, and "needs a permit" that one must."""
    gist = _as_deed(gist)
    if free := next((part for part in gist.parts if _is_free(part)), None):
        parts = tuple(part for part in gist.parts if part is not free)
        return Gist("pay", parts, not gist.is_positive, "must", gist.claim)
    quality = gist.phrase("is")
    is_word = isinstance(quality, f.Property | f.Entity) or key_of(quality) == "welcome"
    word = key_of(quality) if is_word else gist.verb
    word = lemma_of(word, "verb") if is_past(word) else word
    if not (kind := next((name for name in _MODALS if word in policy_words(name)), None)):
        return gist
    if gist.modal == "may":
        raise UnreadError  # "you may need a visa" says what is possible, not what is allowed
    modal, is_kept = _MODALS[kind]
    subject, deed = gist.claim.subject, gist.phrase("with", "to")
    is_told = gist.parts[0] == RoleFiller("object", subject) and (
        modal == "may" or is_living(subject)
    )
    if isinstance(deed, f.Join | f.Event) and (quality or is_told):  # "is able to leave"
        inner = next(gists_of(f.Holds(subject, deed)))
        ways = tuple(p for p in gist.parts[1:] if p.form not in (deed, quality))
        is_positive = gist.is_positive == is_kept
        return replace(inner, parts=inner.parts + ways, is_positive=is_positive, modal=modal)
    kept = [part for part in gist.parts if part.form is not quality]
    named = next((part for part in kept if part.role in ("for", "from", "to")), None)
    if named and word in policy_words("entitling") and (quality or is_living(gist.claim.subject)):
        kept = [
            RoleFiller("object" if p is named else "subject" if p is kept[0] else p.role, p.form)
            for p in kept
        ]
    elif quality and word.endswith("eligible"):
        return gist
    elif quality and kept:  # the thing that is allowed: "cash is acceptable"
        kept[0] = kept[0]._replace(role="object")
    is_charge = bool(gist.words & policy_words("charges"))
    verb = "pay" if word == "payable" or (word == "due" and is_charge) else ""
    modal = modal if verb or word != "due" else ""  # a credit that is due is not a duty
    return Gist(verb, tuple(kept), gist.is_positive == is_kept, modal, gist.claim)


def _as_deed(gist: Gist) -> Gist:
    """What "is refundable" may be refunded, and a fee that "applies" is paid.

    Entries that "close on 1 May" must be made by then.
    """
    subject, quality = gist.claim.subject, gist.phrase("is")
    if gist.verb == "exclude":
        return replace(gist, verb="cover", is_positive=not gist.is_positive)
    if not gist.parts or gist.parts[0] != RoleFiller("subject", subject):
        return gist
    parts = (RoleFiller("object", subject), *(p for p in gist.parts[1:] if p.form is not quality))
    is_charge = key_of(head_of(subject)) in policy_words("charges")
    if is_charge and (gist.verb == "apply" or (gist.verb == "be" and len(gist.parts) == 1)):
        return Gist("pay", parts, gist.is_positive, "must", gist.claim)
    last = gist.phrase("on", "at")
    if gist.verb == "close" and last and is_plural(wording(head_of(subject))) and amount_of(last):
        return Gist(
            "make", (parts[0], RoleFiller("by", last)), gist.is_positive, "must", gist.claim
        )
    word = key_of(quality) if isinstance(quality, f.Property | f.Noun) else ""
    if word in ("void", "invalid"):
        return Gist("apply", gist.parts[:1] + parts[1:], not gist.is_positive, "", gist.claim)
    is_modal = any(word in policy_words(name) for name in _MODALS)
    if not is_modal and (able := re.fullmatch(r"(non-?|un)?(\w{3,})[ai]ble", word)):
        stems = (able[2], f"{able[2]}e", able[2][:-1])
        if verb := next(filter(is_base_verb, stems), None):
            return Gist(verb, parts, gist.is_positive != bool(able[1]), "may", gist.claim)
    return gist


def _is_free(part: RoleFiller) -> bool:
    is_said = part.role in ("is", "manner", "object", "for") and not isinstance(part.form, f.Entity)
    return is_said and words_of(part.form) in ({"free"}, {"free", "charge"})


def is_base_verb(word: str) -> bool:
    use = uses_of(word.lower()).get("verb")
    return use is not None and use.lemma == word.lower() and use.share > 0.05

"""What a question wants of a provision, and which of that provision's phrases are conditions."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from lmm_agent.language.terms import terms
from lmm_agent.language.units import dimension_of, unit_words
from lmm_agent.lexicon import CORE, Lexicon
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import QuantityRange
from lmm_agent.logic.forms import Form, head_of
from lmm_agent.reasoning.cases.conditions import (
    ALWAYS,
    Condition,
    Limit,
    Negated,
    Trait,
    all_of,
    bounded,
    kind_of,
    leaves_of,
)
from lmm_agent.reasoning.cases.gists import SHARED, Figure, Gist, RoleFiller, gists_of, words_of
from lmm_agent.reasoning.cases.modals import with_modal
from lmm_agent.reasoning.cases.provisions import ANYTHING, Provision
from lmm_agent.reasoning.cases.word_entailment import (
    implies,
    is_living,
    is_person,
    is_provider,
    is_same,
    policy_words,
    shared,
    stem,
    unit_of,
    with_alternatives,
)
from lmm_agent.reasoning.constants import key_of, wording
from lmm_agent.reasoning.roles import UnreadError

MONEY = "money"
TIMELY = "timely"
FREE = Figure(QuantityRange((0, 0), (0, 0)), "free", f.Value(0, "free"))
_TIMES = ("how long", "how soon", "how quickly")


@dataclass(frozen=True, slots=True)
class CaseQuestion:
    """``wanted`` is "verdict", "amount", "deadline" or the role of the phrase that is asked for.

    An amount has a ``measure``, or "" for any. ``core`` are the words that say what is asked about.
    A question that ``is_reversed``, as "is it free?" is, has the opposite answer to its ``gist``.
    One that ``is_past`` asks what happened, which no duty or permission tells.
    """

    gist: Gist
    wanted: str
    core: frozenset[str]
    measure: str = ""
    is_reversed: bool = False
    is_past: bool = False


def query_of(claim: f.Holds) -> CaseQuestion:
    said, *others = gists_of(claim)
    if others or not said.is_positive:
        raise UnreadError
    asked = next((part for part in said.parts if isinstance(head_of(part.form), f.Wh)), None)
    if "too late" in said.words and (deed := said.phrase("to")):
        verb = deed if isinstance(deed, f.Join | f.Event) else f.Join(f.Relation(key_of(deed)))
        (gist,) = gists_of(f.Holds(f.Pronoun("i"), f.Modal("may", verb)))
        return CaseQuestion(gist, "verdict", core_of(gist), is_reversed=True)
    gist = with_modal(said)
    if asked is None:
        is_reversed, gist = not gist.is_positive, replace(gist, is_positive=True)
        return CaseQuestion(gist, "verdict", core_of(gist), is_reversed=is_reversed)
    gist = gist if gist.is_positive else said  # "how much can I bring for free?"
    unknown, *kind = f.conjuncts(asked.form)
    assert isinstance(unknown, f.Wh)
    core = core_of(gist) | frozenset().union(*map(words_of, kind)) - unit_words().keys()
    if unknown.kind == "time" or (
        kind and asked.role == "by" and key_of(kind[0]) in ("date", "day")
    ):
        core = core_of(gist)
        return CaseQuestion(gist, "deadline", core)
    is_sum = asked.role != "subject" and gist.verb in policy_words("charges")  # "what will I pay?"
    if unknown.kind != "amount" and not (unknown.kind == "thing" and (is_sum or gist.verb == "be")):
        return CaseQuestion(gist, asked.role, core)
    noun = key_of(head_of(kind[0])) if kind else ""
    how = unknown.scale.text if unknown.scale else ""
    measure = "time" if how in _TIMES or noun == "notice" else dimension_of(unit_of(noun))
    if not measure and how == "how many":
        measure = f"#{noun}"
    is_money = bool(core & policy_words("paying") - {"get", "receive", "rate", "amount"}) or (
        how == "how much" and not noun and gist.verb in policy_words("receiving") - {"get"}
    )
    return CaseQuestion(gist, "amount", core, measure or (MONEY if is_money else ""))


def core_of(gist: Gist) -> frozenset[str]:
    """The verb or, if that says little, the word that it leads to: "refund" in "get a refund"."""
    if gist.own_words:
        return gist.own_words
    phrases = (
        part.form
        for role in ("is", "object", "heading")
        for part in gist.parts
        if part.role == role
    )
    for phrase in (*phrases, *(part.form for part in gist.parts if part.role != "subject")):
        choices = phrase.parts if isinstance(phrase, f.Several | f.Or) else (phrase,)
        if heads := frozenset().union(*(words_of(_head(choice)) for choice in choices)):
            return heads
    return frozenset({gist.verb} - {"be", "have", ""})


def _head(phrase: Form) -> Form:
    head = head_of(phrase)
    return f.Event(head.parts[:1]) if isinstance(head, f.Event) else head


def is_about(provision: Provision, query: CaseQuestion, lexicon: Lexicon) -> bool:
    """Whether its effect is of the kind that the question asks about."""
    effect, asked = provision.effect, query.gist
    if effect.verb == ANYTHING:
        return query.measure != TIMELY and _is_required_for(provision, query, lexicon)
    if _is_another_party(asked, effect, lexicon):
        return False
    if query.measure == TIMELY:
        is_bounded = any(g.is_bound for g in effect.all_figures) or provision.is_necessary
        is_rule = effect.is_positive and is_bounded and effect.modal != ""
        return is_rule and _is_any_same(query.core, effect.words, lexicon)
    if query.wanted == "amount":
        return bool(outcome_of(provision, query)) and _is_on_topic(provision, query, lexicon)
    if query.wanted == "verdict":
        return (
            not (query.is_past and effect.modal)
            and _is_compatible(asked.modal, provision)
            and (_is_implied_deed(provision, asked) or _is_same_deed(effect, query, lexicon))
        )
    if query.wanted != "deadline" and effect.phrase("value") is None:
        is_light = {asked.verb, effect.verb} <= policy_words("light") - {"be"}
        return is_light or is_same(asked.verb, effect.verb, lexicon)
    return _is_same_deed(effect, query, lexicon)


def _is_on_topic(provision: Provision, query: CaseQuestion, lexicon: Lexicon) -> bool:
    effect, topic = (
        provision.effect,
        query.core - policy_words("paying") - policy_words("receiving"),
    )
    is_captioned = provision.statement.cells or provision.statement.heading.endswith(":")
    if not topic or (is_captioned and is_headed_by(provision, topic)):
        return True
    if provision.statement.cells and query.gist.verb in ("put", *policy_words("handling")):
        topic = query.gist.words  # "how much can I put in the hold?"
    return _is_any_same(topic, effect.words | {effect.verb}, lexicon)


def _is_implied_deed(provision: Provision, asked: Gist) -> bool:
    """A price is paid, what "is required" is given, and what "is permitted" is brought or used."""
    effect = provision.effect
    if _flow(asked, is_asked=True) == "out" and price_of(provision):
        return True
    things = [words_of(head_of(one)) for g in (asked, effect) if (one := g.phrase("object"))]
    if asked.modal == effect.modal == "must" and not effect.verb and len(things) == 2:
        return bool(things[0] & things[1])
    excepted = (c.words for c in leaves_of(provision.exception or ALWAYS) if isinstance(c, Trait))
    if not asked.verb and not effect.verb and any(words <= asked.words for words in excepted):
        return True
    if "eligible" in effect.words & words_of(asked.claim):
        return True
    verbs = {asked.verb, effect.verb}
    is_handled = "" in verbs and verbs - {""} <= policy_words("handling") and len(verbs) > 1
    return is_handled and asked.modal == effect.modal == "may"


def _is_same_deed(effect: Gist, query: CaseQuestion, lexicon: Lexicon) -> bool:
    asked, own = query.gist, core_of(effect) | {effect.verb}
    core = query.core - policy_words("general") or query.core | {asked.verb}
    if not asked.own_words:  # "get a refund" is what "return it for a refund" allows
        is_other = (asked.verb == "be" and query.wanted == "verdict") or (
            asked.modal and effect.own_words and not effect.modal
        )
        roles = ("for", "is") if is_other and effect.verb != "pay" else ("object", "for", "is")
        aims = (part.form for part in effect.parts if part.role in roles)
        heads = (head_of(aim) if aim is effect.claim.subject else aim for aim in aims)
        own = own.union(*map(words_of, heads))
        core |= {asked.verb} - {"be", "get"} if effect.own_words else set()
        own |= {"apply"} if core & policy_words("lasting") else set()
    if effect.modal == "must" and not (effect.own_words or is_living(effect.claim.subject)):
        own |= words_of(head_of(effect.claim.subject))  # "claims must reach us"
    is_kind = not effect.own_words and bool(shared(core, own, lexicon))
    return is_kind or _is_any_same(core, own, lexicon)


def _is_any_same(words: Collection[str], others: Collection[str], lexicon: Lexicon) -> bool:
    return any(is_same(word, one, lexicon) for word in words for one in others if word and one)


def is_headed_by(provision: Provision, words: Collection[str]) -> bool:
    heading = with_alternatives(terms(provision.statement.heading))
    return any(heading.issuperset(stem(word)) for word in words)


def _is_required_for(provision: Provision, query: CaseQuestion, lexicon: Lexicon) -> bool:
    """Whether the question is on the deed that its heading names, or on bringing its subject."""
    asked, subject = query.gist, provision.effect.claim.subject
    if query.wanted != "verdict" or not (asked.modal == "may" or "eligible" in query.core):
        return False
    if asked.verb in (*policy_words("handling"), "") and not is_living(subject):
        return bool(shared(asked.words, words_of(head_of(subject)), lexicon))
    before = provision.statement.before  # "You may return shoes. They must be new."
    if subject in (f.Pronoun("they"), f.Pronoun("it")) and before:
        return any(before.terms.issuperset(stem(word)) for word in query.core)
    doers = words_of(head_of(subject)) if is_living(subject) else ()  # "riders" and "ride"
    return is_headed_by(provision, query.core) or _is_any_same(query.core, doers, lexicon)


def _flow(gist: Gist, *, is_asked: bool = False) -> str:
    """Whether money comes "in" to the asker or goes "out", if the clause says."""
    payer, other = gist.phrase("subject"), gist.phrase("object")
    if gist.verb == "pay":
        is_paid = other is gist.claim.subject and other is not None and is_living(other)
        if is_provider(payer, is_asked=is_asked) or (is_paid and not gist.modal):
            return "in"
        return (
            "out" if payer or gist.modal or gist.words & policy_words("charges") - {"pay"} else ""
        )
    if {gist.verb} & policy_words("receiving"):
        return "" if gist.words & policy_words("charges") else "in"
    return "out" if (core_of(gist) | {gist.verb}) & policy_words("charges") else ""


def price_of(provision: Provision) -> Figure | None:
    """What it makes the asker pay, if it names a sum or says that nothing is due."""
    effect = provision.effect
    if not effect.is_positive:
        return FREE if _flow(effect) == "out" and effect.modal != "may" else None
    cell = key_of(effect.phrase("value")).partition(" ")[0]
    if cell == "free" or (
        cell in policy_words("nothing") and effect.words & policy_words("charges")
    ):
        return FREE
    roles = ("is", "value", "object" if _flow(effect) == "out" else "")
    sums = (g for p in effect.parts if p.role in roles for g in effect.figures(p))
    return next((g for g in sums if not g.is_bound and _is_of(g, MONEY)), None)


def _is_another_party(asked: Gist, effect: Gist, lexicon: Lexicon) -> bool:
    """What is said of "us" or of "the tenant" is not said of "the landlord"."""
    if {_flow(asked, is_asked=True), _flow(effect)} == {"in", "out"}:
        return True
    one, other = asked.phrase("subject"), effect.phrase("subject")
    if one is None or other is None or not (named := words_of(one) - policy_words("general")):
        return False
    is_party = other == f.Pronoun("we") or (
        getattr(one, "quantity", "") == "the"
        and lexicon.noun_classes(key_of(head_of(one))).get("person", 0) > 0.5
    )
    return is_party and not shared(named, effect.words, lexicon)


def _is_compatible(asked: str, provision: Provision) -> bool:
    effect = provision.effect
    if asked == "may" and effect.modal == "must":  # "must cancel within 2 days" says when one may
        return effect.is_positive and any(
            g.is_bound for part in effect.parts for g in effect.figures(part)
        )
    return effect.modal in (asked, "") or not asked


def outcome_of(provision: Provision, query: CaseQuestion) -> tuple[RoleFiller, Figure] | None:
    """The figure that a provision gives, if it is of the measure that is asked for."""
    effect = provision.effect
    if price_of(provision) is FREE:
        is_cost = query.measure == MONEY or (not query.measure and query.gist.verb == "be")
        return (RoleFiller("value", FREE.value), FREE) if is_cost else None
    for part in effect.parts if effect.is_positive else ():
        is_priced = isinstance(getattr(getattr(part.form, "of", part.form), "owner", None), f.Value)
        is_priced |= effect.verb == "pay" and key_of(head_of(part.form)) in policy_words("charges")
        if part.form is not effect.claim.subject or part.role == "value" or is_priced:
            for figure in effect.figures(part):
                is_given = (
                    not figure.is_bound
                    or (query.measure not in (MONEY, "") and figure.amount.low[0] < 0)
                    or part.role in ("value", "object")
                )
                if is_given and _is_of(figure, query.measure):
                    if sum(not g.is_bound and g.is_like(figure) for g in effect.all_figures) > 1:
                        raise UnreadError  # which of them goes with what was not made out
                    return part, figure
    return None


def _is_of(figure: Figure, measure: str) -> bool:
    own = figure.amount.measure
    if measure.startswith("#"):
        return not own and figure.counted in ("", measure[1:])
    if measure == MONEY:
        return dimension_of(own) == "currency" or own == "ratio"
    return own == measure or (not measure and own not in ("age", "date", "day"))


def scope_of(
    provision: Provision, query: CaseQuestion | None, given: RoleFiller | None = None
) -> Condition:
    """The conditions within its effect, but for the phrase that is ``given`` as the answer.

    With no ``query``, only those of its subject.
    """
    effect, found = provision.effect, list[Condition]()
    for part in effect.parts:
        if part is given or part.role in ("value", "heading", "per"):
            continue
        if part.form is effect.claim.subject and not isinstance(part.form, f.Value | f.Compare):
            is_author = part.role == "subject" and is_provider(part.form)
            found += [] if is_author else [kind_of(part.form)]
        elif query is None or _is_rate(part):
            continue
        elif effect.figures(part):
            if effect.modal == "must" and query.wanted not in ("verdict", "amount", "deadline"):
                continue  # how soon it must be done has no bearing on who is told
            found += _limits(effect, part, query, effect.figures(given) if given else ())
        elif part.role == "without":
            found.append(Negated(kind_of(part.form)))
        elif _is_binding(part, provision, query):
            is_owed = effect.is_positive and effect.modal != "may" and part.role == "object"
            kind = kind_of(_head(part.form) if is_owed else part.form)
            found += (_someone(part, effect, query) if kind == ALWAYS else kind, _own(part, effect))
    return all_of(*found)


def _someone(part: RoleFiller, effect: Gist, query: CaseQuestion) -> Condition:
    """The asker is taken to be any "guest" or "customer", but what they act on is not."""
    noun, asked = key_of(head_of(part.form)), query.gist.phrase(part.role)
    if part.role == "subject" or not (asked and words_of(asked) and is_person(noun)):
        return ALWAYS
    whom = key_of(head_of(asked))
    is_anyone = effect.is_positive or noun in ("person", "people")
    is_met = implies(whom, noun, CORE) or (is_anyone and is_person(whom))
    other = f"another {noun}"  # which only a reply can settle
    return ALWAYS if is_met else Trait(frozenset({other}), wording(part.form), other)


def _own(part: RoleFiller, effect: Gist) -> Condition:
    """Who may not approve their own claims may approve others. What one brings is one's own."""
    is_own = "own" in words_of(part.form) and effect.verb not in policy_words("handling")
    is_needed = is_own and not effect.is_positive
    return Trait(frozenset({"own"}), wording(part.form)) if is_needed else ALWAYS


def _limits(
    effect: Gist, part: RoleFiller, query: CaseQuestion, given: Sequence[Figure]
) -> Iterator[Condition]:
    """ "Up to 2 dogs" is about dogs, and no more than 2. Beside a price, "up to $9" is its cap."""
    noun, figures = head_of(part.form), effect.figures(part)
    if part.role == "object" and isinstance(noun, f.Noun) and noun.text not in unit_words():
        yield kind_of(noun)
    for figure in figures:
        is_cap = figure.text.startswith(("up to", "at most")) or _is_of(figure, MONEY)
        if figure.is_bound and is_cap and any(figure.is_like(g) and not g.is_bound for g in given):
            continue
        if is_lasting(effect) and part.role == "for" and not given:
            yield Limit(bounded(figure, "up to"), wording(part.form))
        elif figure.is_bound or part.role in ("after", "before"):
            yield Limit(bounded(figure, part.role), wording(part.form))
        elif query.wanted == "verdict" and effect.modal == "may" and _is_notice(figure, part):
            yield Limit(bounded(figure, "at least"), wording(part.form))
        elif query.wanted == "verdict" and (own := _asked_figure(query, figure)):
            yield Limit(bounded(figure, "up to" if effect.modal == "may" else ""), own.text)


def _is_notice(figure: Figure, part: RoleFiller) -> bool:
    """Who may leave "with a month's notice" may give more, and not less."""
    return figure.amount.measure == "time" and "notice" in words_of(part.form)


def is_lasting(effect: Gist) -> bool:
    """Whether it gives the time for which something holds: "is guaranteed for 2 years"."""
    is_timed = any(figure.amount.measure == "time" for figure in effect.all_figures)
    return is_timed and bool(core_of(effect) & policy_words("lasting"))


def _asked_figure(query: CaseQuestion, given: Figure) -> Figure | None:
    """The question's own figure of that measure: "may I have 8?" of "you may have 6"."""
    figures = (figure for part in query.gist.parts for figure in query.gist.figures(part))
    return next((g for g in figures if g.amount.measure == given.amount.measure), None)


def _is_binding(part: RoleFiller, provision: Provision, query: CaseQuestion) -> bool:
    """What may be done in some way may be done. What is forbidden in one way is not in all."""
    if part.role == SHARED:
        return query.gist.phrase("object") is not None
    if part.role == "object" and query.gist.own_words and query.gist.phrase("object") is None:
        return not provision.effect.is_positive or query.wanted != "verdict"  # "can I cancel?"
    if part.role in ("object", "is"):
        return query.wanted == "verdict" or part.role == "object"
    if part.role in ("until", "minus", "plus", "because") or (
        part.role in ("from", "of") and provision.effect.all_figures
    ):
        return False
    if part.role == "subject" and is_provider(part.form):
        return False
    if part.role == "subject" and query.gist.phrase("subject") is None:  # "must be signed by Ann"
        return not provision.effect.is_positive
    is_required = provision.effect.modal == "must" and not provision.effect.verb
    if part.role == "for" and (is_required or provision.effect.phrase("object") is None):
        return True  # "is required for vans", "pays for a chair"
    is_dated = any(isinstance(p, f.Value) and p.kind != "ordinal" for p in f.walk(part.form))
    asked = (way.form for way in query.gist.ways if way.role == part.role)
    is_asked = part.role not in ("manner", "for") and any(map(words_of, asked))
    is_named = isinstance(part.form, f.Entity) and not CORE.noun_classes(key_of(part.form))
    is_set = is_dated or (is_named and part.role == "in")  # "on Sundays", "in Scotland"
    if is_set or part.role in policy_words("restricting") or is_asked:
        return True
    is_described = provision.effect.verb == "be" or provision.statement.is_listed
    return not provision.effect.is_positive or provision.is_necessary or is_described


def _is_rate(part: RoleFiller) -> bool:
    return part.role != "object" and getattr(part.form, "quantity", "") in ("each", "all")

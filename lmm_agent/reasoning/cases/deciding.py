"""Applies the provisions that bear on a question, and gives a verdict only if none is left open."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from lmm_agent.language.annotator import SpanKind, annotate
from lmm_agent.logic import forms as f
from lmm_agent.logic.clauses import Derivation
from lmm_agent.reasoning.cases import sums
from lmm_agent.reasoning.cases.case_questions import (
    FREE,
    TIMELY,
    CaseQuestion,
    core_of,
    is_about,
    is_headed_by,
    is_lasting,
    outcome_of,
    price_of,
    scope_of,
)
from lmm_agent.reasoning.cases.conditions import (
    ALWAYS,
    All,
    Condition,
    Limit,
    Negated,
    Trait,
    all_of,
    kind_of,
    leaves_of,
)
from lmm_agent.reasoning.cases.doubts import is_misapplied, unheeded
from lmm_agent.reasoning.cases.gists import Gist, RoleFiller, figures_in, grades_in, words_of
from lmm_agent.reasoning.cases.matching import FIGURE, CaseFacts, Met
from lmm_agent.reasoning.cases.parties import (
    asked_about,
    has_other_doer,
    is_outsider,
    party_of,
    relevance,
)
from lmm_agent.reasoning.cases.policy_scope import (
    addressed_in,
    applied,
    choices_in,
    classify,
    conditions_of,
    is_elsewhere,
    whole_condition,
    words_in,
)
from lmm_agent.reasoning.cases.provisions import Provision
from lmm_agent.reasoning.cases.weighing import Effect, Ruling, is_open_denial, weigh
from lmm_agent.reasoning.cases.word_entailment import (
    covers,
    excludes,
    is_person,
    is_provider,
    policy_words,
    shared,
    stem,
)
from lmm_agent.reasoning.constants import key_of, wording
from lmm_agent.reasoning.proofs import premises_of
from lmm_agent.reasoning.roles import UnreadError
from lmm_agent.reasoning.statements import Statement
from lmm_agent.semantics.spotting import tokenised


def rule_on(
    query: CaseQuestion,
    case: CaseFacts,
    provisions: Sequence[Provision],
    unread: Sequence[Statement],
) -> Ruling:
    """Apply the provisions. ``unread`` are the statements around them that were not read whole."""
    bearing = [p for p in provisions if is_about(p, query, case.lexicon)]
    if not bearing:
        return Ruling()
    case.limits = [c for p in provisions for c in conditions_of(p, query) if isinstance(c, Limit)]
    case.addressed, case.choices = addressed_in(provisions, case), choices_in(provisions, unread)
    case.graded = defaultdict(set)
    for noun, grade in (pair for p in provisions for pair in grades_in(p.effect.claim)):
        case.graded[noun].add(grade)
    classify(case, [p for p in provisions if not p.effect.modal and p not in bearing])
    following = {
        s.before: s for s in (*unread, *(p.statement for p in provisions if p not in bearing))
    }
    try:
        outcomes = [
            o
            for p in bearing
            if not _is_for_others(p, bearing, query, case)
            if not is_elsewhere(p, query.gist, provisions, case.lexicon)
            if (o := _apply(p, query, case, following.get(p.statement), provisions))
        ]
    except UnreadError:
        outcomes = []
    outcomes = _to_the_point(outcomes, bearing, query, case)
    ruling = weigh(outcomes)
    if query.wanted == "amount" and annotate(str(ruling.value), kinds={SpanKind.MONEY}):
        used = premises_of(ruling.grounds)
        extras = [p.statement for p in provisions if p.statement not in used and _is_extra(p, case)]
        if extras and query.core <= policy_words("paying") | {"total"}:
            return Ruling(bearing=(*used, *extras))
        ruling = _less_discounts(ruling, provisions, query, case)
    if ruling.value is not None:
        if doubts := unheeded(ruling, query, case, unread, provisions, bearing):
            return Ruling(bearing=(*premises_of(ruling.grounds), *doubts), is_withheld=True)
        if any(is_misapplied(o, query, case) for o in outcomes if o.ground in ruling.grounds):
            return Ruling(bearing=tuple(p.statement for p in bearing), is_withheld=True)
    if query.is_reversed and isinstance(ruling.value, bool):
        ruling = replace(ruling, value=not ruling.value)
    first = [o.provision.statement for o in outcomes if ruling.missing in o.met.missing]
    first += (o.provision.statement for o in outcomes if o.met.is_touched)
    return replace(ruling, bearing=tuple(dict.fromkeys([*first, *(p.statement for p in bearing)])))


def _less_discounts(
    ruling: Ruling, provisions: Sequence[Provision], query: CaseQuestion, case: CaseFacts
) -> Ruling:
    """A price, less the one discount that the case earns. With more in doubt there is none."""
    price, used = str(ruling.value), premises_of(ruling.grounds)
    offers = filter(_is_discount, provisions)
    earned = [
        (offer, met)
        for offer in offers
        if offer.statement not in used and offer.effect.is_positive
        if (met := _under(offer, query, case).meets(whole_condition(offer))).value is not False
        and (met.used or met.is_touched)
    ]
    if not earned:
        return ruling
    (offer, met), *others = earned
    figures = [figure for figure in offer.effect.all_figures if not figure.is_bound]
    target = words_of(offer.effect.phrase("off", "on") or f.Pronoun(""))
    if (
        others
        or not met.value
        or len(figures) != 1
        or not covers(case.affirmed, target, case.lexicon)
    ):
        return Ruling()
    ground = applied(
        offer,
        f"this applies too: {figures[0].value.text} off",
        [*ruling.grounds, *met.grounds],
        case,
    )
    found = sums.discounted(price, figures[0], ground, case)
    return Ruling(found[0], (found[1],)) if found else Ruling()


def _is_extra(provision: Provision, case: CaseFacts) -> bool:
    """Whether it adds a charge to every price, or to that of a case like this one."""
    effect = provision.effect
    if not (effect.is_positive and effect.all_figures and effect.words & policy_words("adding")):
        return False
    phrases = (p.form for p in effect.parts[1:] if getattr(p.form, "quantity", "") != "each")
    words = frozenset[str]().union(*map(words_of, phrases)) or effect.words
    words -= policy_words("charges") | policy_words("adding")
    met = case.meets(provision.condition)
    is_general = met.value and getattr(effect.phrase("to", "on"), "quantity", "") in ("each", "all")
    is_met = met.value is not False and (
        met.is_touched or shared(case.affirmed, words, case.lexicon)
    )
    return bool(is_general or is_met)


def _is_discount(provision: Provision) -> bool:
    effect = provision.effect
    is_off = effect.phrase("off") or f.Adverb("particle", "off") in f.walk(effect.claim)
    return bool(effect.all_figures and (is_off or effect.words & policy_words("discounts")))


def _to_the_point(
    outcomes: Sequence[Effect], bearing: Sequence[Provision], query: CaseQuestion, case: CaseFacts
) -> list[Effect]:
    """Without those that have only some of another's words of the question, and none of the case.

    So the joining fee has no part in "what is the monthly fee?".
    """
    aims = (words_of(p.form) for p in query.gist.parts if isinstance(p.form, f.Join | f.Event))
    asked = query.gist.words.difference(policy_words("general"), policy_words("paying"), *aims)

    def aim(provision: Provision) -> set[str]:
        headed = {word for word in asked if is_headed_by(provision, [word])}
        return headed | shared(asked, words_in(provision), case.lexicon)

    others = [aim(provision) for provision in bearing]
    return [
        o
        for o in outcomes
        if not any(aim(o.provision) < other for other in others)
        or o.met.used - {FIGURE} - query.core - policy_words("paying")
        or (is_open_denial(o) and not o.provision.effect.is_positive)
        or (o.ground and query.wanted == "verdict" and o.provision.exception)
        or (o.value is False and o.met.value is False and o.provision.is_necessary)
    ]


def _under(provision: Provision, query: CaseQuestion, case: CaseFacts) -> CaseFacts:
    """The case as this provision sees it."""
    case.rule = words_in(provision)
    clauses = (c for c in leaves_of(provision.exception or ALWAYS) if isinstance(c, Trait))
    named = case.rule.union(*(c.words for c in clauses if not (c.is_exception or c.is_state)))
    return case.of(relevance(query.gist, provision.effect, named, case.lexicon))


def _is_for_others(
    provision: Provision, bearing: Sequence[Provision], query: CaseQuestion, case: CaseFacts
) -> bool:
    """The asker is taken to be a rule's "member", unless the case or another rule says "guest"."""
    asked, noun = asked_about(query.gist), party_of(provision.effect.phrase("subject"))
    roles, effect = {asked, *case.roles.get(asked, ())}, provision.effect
    if is_outsider(roles, effect) or has_other_doer(query.gist, effect, roles, case.lexicon):
        return True
    is_spoken_of = any(noun in said.words or f"non-{noun}" in said.words for said in case.said)
    is_contested = any(is_outsider({noun}, other.effect) for other in bearing)
    if not ((is_spoken_of or is_contested) and noun in policy_words("general")):
        return False
    return not _under(provision, query, case).meets(Trait(frozenset({noun}), noun, noun)).value


def _apply(
    provision: Provision,
    query: CaseQuestion,
    case: CaseFacts,
    following: Statement | None,
    policy: Sequence[Provision],
) -> Effect | None:
    case = _under(provision, query, case)
    if query.wanted == "verdict":
        return _verdict(provision, query, case, following)
    effect, given = provision.effect, _given(provision, query)
    if given is None or not (effect.is_positive or given.form is FREE.value):
        return None
    unless = [Negated(provision.exception)] if provision.exception else []
    condition = ALWAYS if _is_over_allowance(provision) else provision.condition
    met = case.meets(all_of(scope_of(provision, query, given), condition, *unless))
    if met.value is False or not provision.is_sufficient:
        return None
    outcome = outcome_of(provision, query) if query.wanted == "amount" else None
    text = outcome[1].text if outcome else wording(given.form)
    if met.value is None:
        return Effect(provision, text, met)
    ground = applied(provision, f"this applies: {text}", met.grounds, case)
    found: tuple[str, Derivation] | None = text, ground
    if outcome:
        found = sums.worked_out(provision, outcome[1], ground, case, query, policy)
    elif query.wanted == "deadline":
        found = sums.deadline(effect.figures(given)[0], ground, case)
    if found is None or not (met.grounds or found[1] is not ground):
        return Effect(provision, text, met._replace(value=None))  # the case has no part in it
    return Effect(provision, found[0], met._replace(is_touched=True), found[1])


def _is_over_allowance(provision: Provision) -> bool:
    """Whether its one condition is that there is an excess, which the arithmetic will show."""
    only, *others = (*leaves_of(provision.condition), None)
    is_named = isinstance(only, Trait) and bool(only.words & policy_words("allowances"))
    return (
        is_named and others == [None] and bool(provision.effect.words & policy_words("exceeding"))
    )


def _given(provision: Provision, query: CaseQuestion) -> RoleFiller | None:
    """The phrase of the effect that would be the answer."""
    effect = provision.effect
    if query.wanted == "amount":
        return (outcome_of(provision, query) or (None,))[0]
    if query.wanted == "deadline":
        timed = (
            p
            for p in effect.parts
            if any(g.is_bound and g.amount.measure == "time" for g in effect.figures(p))
        )
        return next(timed, None)
    return next(
        (p for p in effect.parts if p.role in (query.wanted, "value") and words_of(p.form)), None
    )


def _verdict(
    provision: Provision, query: CaseQuestion, case: CaseFacts, following: Statement | None
) -> Effect | None:
    effect, scope = provision.effect, scope_of(provision, query)
    cell, price = key_of(effect.phrase("value")).partition(" ")[0], price_of(provision)
    is_denied = cell in policy_words("nothing") or price is FREE
    is_granted = (
        any(figures_in(effect.phrase("value") or f.Pronoun(""))) and not query.gist.own_words
    )
    value: bool | None = effect.is_positive and not is_denied
    is_converse = query.is_past and not query.core.isdisjoint(words_in(provision) - core_of(effect))
    is_plain = price or is_denied or is_granted or cell in ("", "yes")
    if not is_plain or is_converse or _is_of_another(provision, query, case):
        return None
    if value and effect.modal == "must" and _picks_one(query, effect, case):
        return None
    met = case.meets(all_of(scope, provision.condition))
    met = met._replace(used=met.used - shared(met.used, query.core, case.lexicon))
    if provision.exception and _is_excepted_by_echo(provision, query, case):
        return None
    if provision.exception and (found := _excepted(provision, bool(value), met, scope, case)):
        value, met = found
    if met.value is False:
        return _beyond(provision, query, case, following)
    if met.value is None:
        return Effect(provision, value if provision.is_sufficient else not value, met)
    is_granted = bool(value) and effect.is_positive
    has_part = met.used or provision.exception or effect.modal == "must"
    if not (provision.is_sufficient or query.measure == TIMELY) or (
        is_granted and not (has_part and _covers_question(provision, query, met, case))
    ):
        return None
    if FIGURE not in met.used and not provision.is_necessary and _has_like_figure(provision, case):
        return None
    ground = applied(provision, _answer(bool(value), query), met.grounds, case)
    return Effect(provision, value, met, ground)


def _picks_one(query: CaseQuestion, effect: Gist, case: CaseFacts) -> bool:
    """Whether the question names a side of a choice, which by itself is no duty."""
    phrases = (part.form for part in effect.parts if part.form is not effect.claim.subject)
    choices = (words_of(p) for phrase in phrases for p in f.walk(phrase) if isinstance(p, f.Or))
    asked, lexicon = query.gist.words, case.lexicon
    return any(
        shared(asked, words, lexicon) and not covers(asked, words, lexicon) for words in choices
    )


def _excepted(
    provision: Provision, value: bool, met: Met, scope: Condition, case: CaseFacts
) -> tuple[bool | None, Met] | None:
    """What a provision gives once its exception is weighed, or None if that has no part in it."""
    assert provision.exception is not None
    excepted = case.meets(provision.exception)
    if excepted.value:
        # Skis are sports equipment if they are excepted from it, and then no limit matters.
        is_kind = all(getattr(c, "is_exception", False) for c in leaves_of(provision.exception))
        moot = set(leaves_of(kind_of(provision.effect.claim.subject))) if is_kind else set()
        moot |= {one for one in met.missing if _is_abstract(one, provision, case)}
        if provision.is_necessary and is_kind:  # "only in small bottles, except medicines"
            met, value = case.meets(scope), not value
        if met.value is not False and all(
            one in moot or (value and isinstance(one, Limit)) for one in met.missing
        ):
            met = met._replace(value=True, missing=(), is_foreign=False)
    if met.value is False or (met.value is None and not met.is_touched):
        return None
    grounds, missing = (*met.grounds, *excepted.grounds), (*met.missing, *excepted.missing)
    whole = Met(None if missing else True, grounds, met.used | excepted.used, missing, True)
    outcome = None if excepted.value is None else value != excepted.value
    return outcome, whole._replace(is_foreign=met.is_foreign, assumed=excepted.assumed)


def _is_excepted_by_echo(provision: Provision, query: CaseQuestion, case: CaseFacts) -> bool:
    """Whether the deed's own words meet it: "staff other than chefs must not phone chefs"."""
    effect, met = provision.effect, case.meets(provision.exception or ALWAYS)
    things = (p.form for p in effect.parts if p.form is not effect.claim.subject)
    echoed = frozenset[str]().union(*map(words_of, things)) - words_of(query.gist.claim.subject)
    return bool(met.value and met.used) and met.used <= echoed


def _is_abstract(missing: Trait | Limit, provision: Provision, case: CaseFacts) -> bool:
    """Whether it is a bare object that an asker would only point to: "renew a loan"."""
    named = words_of(provision.effect.phrase("object") or f.Pronoun(""))
    if not isinstance(missing, Trait) or not (named == missing.words == {missing.noun}):
        return False
    return next(iter(case.lexicon.noun_classes(missing.noun)), "") in ("possession", "act")


def _is_of_another(provision: Provision, query: CaseQuestion, case: CaseFacts) -> bool:
    """Whether the question has an object of its own, and the provision a different one."""
    asked, own = (
        words_of(g.phrase("object") or f.Pronoun("")) for g in (query.gist, provision.effect)
    )
    asked, own = asked - policy_words("general"), own - policy_words("general")
    is_alike = bool(query.gist.own_words and provision.effect.own_words)
    is_figure = any(figures_in(provision.effect.phrase("object") or f.Pronoun("")))
    return bool(
        is_alike
        and asked
        and own
        and not is_figure
        and not shared(asked | case.derived, own, case.lexicon)
    )


def _has_like_figure(provision: Provision, case: CaseFacts) -> bool:
    """Whether both give a time, a weight or the like, which a verdict would have to compare."""
    effect = provision.effect
    given = {figure.amount.measure for part in effect.parts for figure in effect.figures(part)}
    return any(figure.amount.measure in given - {""} for figure, _ in case.figures)


def _covers_question(provision: Provision, query: CaseQuestion, met: Met, case: CaseFacts) -> bool:
    """Leave to return a thing is not leave to return it by drone, or in any other named way."""
    own = ("subject", "is", "object" if query.gist.own_words else "")
    ways = (p.form for p in query.gist.ways if p.role not in own)
    asked = (
        frozenset().union(*map(words_of, ways))
        - policy_words("general")
        - policy_words("soon")
        - met.used
    )
    excepted = [c.words for c in leaves_of(provision.exception or ALWAYS) if isinstance(c, Trait)]
    said = words_in(provision).union(*excepted)
    left = asked - shared(asked, said, case.lexicon)
    left -= {
        w for w in left for words in excepted for one in words if excludes(w, one, case.lexicon)
    }
    if provision.is_overriding and (before := provision.statement.before):
        left -= {word for word in left if before.terms.issuperset(stem(word))}
    return all(is_headed_by(provision, [word]) for word in left)


def _beyond(
    provision: Provision, query: CaseQuestion, case: CaseFacts, following: Statement | None
) -> Effect | None:
    """The opposite, if the condition that fails is one without which the effect does not hold.

    That is so where the text says it, and of a limit on what one may do.
    """
    scope, effect = scope_of(provision, query), provision.effect
    parts = [*(scope.parts if isinstance(scope, All) else (scope,)), provision.condition]
    after = tokenised(following.text if following else "")
    is_closed = bool(after.find("rule.remainder") or after.ending("rule.elliptic"))
    is_taken = is_provider(effect.claim.subject) and effect.verb in ("take", "accept", "admit")
    is_bounded = "may" in (effect.modal, query.gist.modal) or is_lasting(effect) or is_taken
    is_limit = effect.is_positive and is_bounded
    failed = []
    for part in parts:
        met = case.meets(part)
        is_own = part is provision.condition or isinstance(part, Limit)
        limits = all_of(*(leaf for leaf in getattr(part, "parts", (part,)) if _is_limited(leaf)))
        if met.value is False and is_own and (provision.is_necessary or is_closed):
            failed.append(met)
        elif (
            met.value is False
            and is_limit
            and isinstance(part, All | Limit)
            and (over := case.meets(limits)).value is False
        ):
            failed.append(over)
        elif (
            not met.value
            and part is not provision.condition
            and not _is_limited(part)
            and not _is_detail(met, case)
        ):
            return None  # it is about something else
    if not failed or not failed[0].grounds:
        return None
    if is_closed and following and not provision.is_necessary:
        provision = replace(provision, also=(*provision.also, following))
    ground = applied(provision, _answer(not effect.is_positive, query), failed[0].grounds, case)
    return Effect(provision, not effect.is_positive, failed[0], ground, not provision.is_necessary)


def _is_detail(met: Met, case: CaseFacts) -> bool:
    """Whether all that is open is who the asker is or what the thing is like: "an unused item".

    Neither can mend a limit that is broken.
    """
    nouns = (one.noun for one in met.missing if isinstance(one, Trait))
    is_ours = not met.is_foreign or all(not n or is_person(n, case.lexicon) for n in nouns)
    return met.value is None and is_ours


def _is_limited(condition: Condition) -> bool:
    return all(isinstance(leaf, Limit) and leaf.figure.is_bound for leaf in leaves_of(condition))


def _answer(value: bool, query: CaseQuestion) -> str:
    return f"so the answer is {'yes' if value != query.is_reversed else 'no'}"

"""How sure it is that a request means a tool: the whole policy, as a list of weighed rules."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from lmm_agent.providers.matching.aim import Aim
from lmm_agent.providers.matching.candidates import Candidate, union
from lmm_agent.providers.matching.english import listed, verb_classes
from lmm_agent.providers.matching.options import Option
from lmm_agent.providers.matching.profile import Profile
from lmm_agent.providers.matching.scene import Scene, outermost
from lmm_agent.providers.matching.wording import members, span

BASE, TOPIC, COVERAGE = 0.27, 0.42, 0.28
PER_CLEAR_ARGUMENT, MOST_ARGUMENTS, CLEAR = 0.04, 4, 1.3
OTHER_VERB, NO_VERB, OTHER_THING, GUESSED = 0.45, 0.3, 0.16, 0.06
IGNORED_VALUE, IGNORED_WORD, DECISIVE = 0.55, 0.13, 0.35

_TELLING = {"name": 0.4, "ordinal": 0.3, "place": 1.0, "address": 1.0} | dict.fromkeys(
    ("number", "moment", "quoted", "email", "url", "path", "code", "structure"), 1.0
)


@dataclass(frozen=True, slots=True)
class Account:
    """What a set of calls makes of a request: the words ``explained``, and what it leaves out."""

    scene: Scene
    aim: Aim
    chosen: Sequence[Option]
    explained: int
    guessed: int
    ignored_words: int
    ignored_values: Sequence[Candidate]

    @property
    def ignored(self) -> int:
        return self.ignored_words | union(self.ignored_values)


def account_for(
    scene: Scene, aim: Aim, chosen: Sequence[Option], helpers: Sequence[Profile]
) -> Account:
    """Sort the request's meaningful words into those that the calls explain and the rest."""
    wording, profile = scene.wording, scene.profile
    used = union(option.candidate for option in chosen)
    vocabulary = (
        profile.vocabulary.union(*(p.vocabulary for p in helpers))
        if helpers
        else profile.vocabulary
    )
    known = scene.taught | (aim.verb == "agrees") << aim.trigger
    for at in members(wording.content & ~used & ~known):
        is_asking = not profile.acts and verb_classes(wording.terms[at]) & _LOOKING
        if is_asking or not wording.senses[at].keys().isdisjoint(vocabulary):
            known |= 1 << at
    given = {option.candidate.text.lower() for option in chosen}
    values = [
        found
        for found in outermost([c for c in scene.candidates if c.kind in _TELLING])
        if not found.mask & (used | scene.taught)
        and found.text.lower() not in given | listed("filler", "values")
        and (found.mask & ~known or not found.text[0].isalpha())
    ]
    guessed = union(o.candidate for o in chosen if o.score < 1 and o.candidate.kind in _WORDY)
    explained = wording.content & (used | known)
    return Account(scene, aim, chosen, explained, guessed, wording.content & ~explained, values)


def weigh(account: Account) -> tuple[float, dict[str, float]]:
    """The score of what speaks for the tool, and by name what speaks against it."""
    content = account.scene.wording.content.bit_count()
    explained = (
        account.explained.bit_count() - (account.explained & account.guessed).bit_count() / 2
    )
    clear = len({option.slot for option in account.chosen if option.score >= CLEAR})
    merit = BASE + TOPIC * account.aim.topic + COVERAGE * (explained / content if content else 1)
    merit += PER_CLEAR_ARGUMENT * min(clear, MOST_ARGUMENTS)
    return merit, {name: cost for name, rule in _AGAINST.items() if (cost := rule(account))}


def _other_verb(account: Account) -> float:
    return OTHER_VERB * (account.aim.verb == "differs")


def _no_verb(account: Account) -> float:
    """ "Timer 5 min" may set a timer, but "order 12" cancels nothing and "flights" books none."""
    scene, profile = account.scene, account.scene.profile
    if not profile.acts or account.aim.verb != "absent":
        return 0
    is_wanted = any(head.is_asked for head in scene.wording.heads)
    is_setting = not profile.deeds.isdisjoint(("acting.change", "acting.start"))
    return NO_VERB * (profile.undoes or not (is_wanted or is_setting))


def _other_thing(account: Account) -> float:
    """The first thing that the request asks for is one that the tool knows nothing of."""
    scene, wording = account.scene, account.scene.wording
    if not account.aim.is_thing_named:
        # "Play Yesterday" needs no noun, but in "delete the database" there is one, and a wrong one.
        articles = listed("links", "articles")
        for found in (o.candidate for o in account.chosen if o.candidate.mask & account.guessed):
            is_common = found.text.islower() and found.kind != "name"
            has_article = not articles.isdisjoint(wording.words[found.first - 1 : found.first + 1])
            if is_common and (has_article or scene.profile.undoes):
                return DECISIVE
    after = wording.content & span(account.aim.trigger, wording.sentence(account.aim.trigger)[1])
    after &= ~((account.aim.verb == "agrees") << account.aim.trigger)
    first = last = next(members(after), -1)
    while wording.is_joined(last + 1) and after >> (last + 1) & 1:
        last += 1
    unknown = account.ignored_words | account.guessed
    if first < 0 or span(first, last + 1) & ~unknown or not account.aim.is_thing_named:
        return OTHER_THING * (first >= 0 and not span(first, last + 1) & ~account.ignored_words)
    return OTHER_THING * bool(
        span(first, last + 1) & account.ignored_words or account.aim.topic < 1
    )


def _guesses(account: Account) -> float:
    guesses = sum(bool(o.candidate.mask & account.guessed) for o in account.chosen if o.cue <= 0)
    return GUESSED * guesses * (1 - account.aim.topic / 2)


def _ignored_values(account: Account) -> float:
    """The fewer signs there are for the tool, the more a value that it would drop weighs."""
    scene, cost = account.scene, 0.0
    used = union(option.candidate for option in account.chosen)
    signs = len(account.chosen) + (account.explained & ~used).bit_count()
    for found in account.ignored_values:
        is_cut_off = union(scene.chains.get(found, ())) & used and found.kind != "name"
        is_decisive = scene.profile.acts or is_cut_off or found.kind == "moment"
        cost += _TELLING[found.kind] * (DECISIVE if is_decisive else IGNORED_VALUE / max(signs, 2))
    return cost


def _ignored_words(account: Account) -> float:
    """For an action, each word of the command that was not understood."""
    scene, profile = account.scene, account.scene.profile
    if not profile.acts:
        return 0
    command = span(account.aim.trigger, scene.wording.sentence(account.aim.trigger)[1])
    is_strict = profile.undoes or account.aim.verb == "absent"
    count = (account.ignored_words & (-1 if profile.undoes else command)).bit_count()
    return count * (DECISIVE if is_strict else IGNORED_WORD * 3 / max(len(account.chosen), 3))


_LOOKING = frozenset(("looking.fetch", "looking.compute"))
_WORDY = ("phrase", "text", "name")
_AGAINST: dict[str, Callable[[Account], float]] = {
    "the request has another verb": _other_verb,
    "the request has no verb for it": _no_verb,
    "the request is about something else": _other_thing,
    "an argument has no cue": _guesses,
    "a value would be ignored": _ignored_values,
    "words would be ignored": _ignored_words,
}

"""``TextPredictor``: a continuation whose words follow the tone and rhythm of the prompt."""

from __future__ import annotations

from dataclasses import dataclass, field

from lmm_agent.core.displaying import Displayed
from lmm_agent.core.errors import UsageError
from lmm_agent.core.limits import MAX_QUESTION_CHARS
from lmm_agent.generation import pools
from lmm_agent.generation.composer import Composer
from lmm_agent.generation.topics import topics_of
from lmm_agent.generation.trajectory import plain_words, tone_and_rhythm
from lmm_agent.language.terms import Token, split_words

MAX_LENGTH = 100_000
"""The most characters that may be asked for."""

BEHAVIOR_WORDS = 6
"""How many of the behavior's topic words join the seed."""

STYLE_WORDS = 200
"""How many words of a sample of prose the equations are fitted to."""

MADE_UP = "[Made up]"
"""What made-up text opens with wherever it stands in for an answer."""


@dataclass(frozen=True, slots=True)
class Prediction(Displayed):
    """``continuation`` is one line of whole sentences, and does not repeat the prompt.

    The equations give a word's mean byte value and its length from ``x``, its position counted
    from the first word of ``seed``, the words that they were fitted to.
    """

    continuation: str
    tone_equation: str
    rhythm_equation: str
    seed: tuple[str, ...] = field(repr=False)

    def __str__(self) -> str:
        return f"{MADE_UP} {self.continuation}"


@dataclass(frozen=True, slots=True, kw_only=True)
class TextPredictor:
    """Makes up grammatical text on a prompt's topics. The text states no facts.

    The seed is the prompt followed by words of ``behavior``, and the equations are fitted to its
    last ``window`` words. With ``style``, a sample of prose, they are fitted to that instead. The
    same input always gives the same text.
    """

    behavior: str = ""
    window: int = 20
    style: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        _check_text("behavior", self.behavior)
        _check_count("window", self.window, most=MAX_QUESTION_CHARS)
        if _check_text("style", self.style) and not self._sample():
            raise UsageError("The sample of style has no words. Give a few sentences of prose.")

    def seed(self, text: str) -> list[str]:
        """The words that the equations for a prompt are fitted to."""
        tokens = *split_words(text), *self._behavior_words()
        return self._sample() or [token.word for token in tokens if token.word][-self.window :]

    def _sample(self) -> list[str]:
        return plain_words(self.style[:MAX_LENGTH])[:STYLE_WORDS]

    def _behavior_words(self) -> list[Token]:
        tokens = split_words(self.behavior[:MAX_QUESTION_CHARS])
        return [token for token in tokens if token.term][:BEHAVIOR_WORDS]

    def predict(self, text: str, *, length: int = 120) -> Prediction:
        """Continue ``text`` with the fewest sentences that make ``length`` characters."""
        check_prompt(text)
        check_length(length)
        behavior = self.behavior[:MAX_QUESTION_CHARS]
        prompt, extra, seed = split_words(text), self._behavior_words(), self.seed(text)
        tone, rhythm = tone_and_rhythm(seed)
        composer = Composer(
            zip(tone, rhythm, strict=True),
            theme=pools.theme_of(token.term for token in prompt)
            or pools.theme_of(token.term for token in extra)
            or pools.theme(pools.DEFAULT_THEME),
            topics=topics_of(text) or topics_of(behavior),
            route=" ".join(token.word for token in prompt),
            avoid=(form for token in prompt for form in (token.word, token.term)),
        )
        sentences = composer.sentences()
        continuation = next(sentences)
        while len(continuation) < length:
            continuation += f" {next(sentences)}"
        return Prediction(continuation, str(tone), str(rhythm), tuple(seed))


def check_prompt(text: object) -> None:
    """Raise ``UsageError`` unless this is text within the limit."""
    if len(prompt := _check_text("The prompt", text)) > MAX_QUESTION_CHARS:
        raise UsageError(
            f"The prompt has {len(prompt):,} characters; shorten it to {MAX_QUESTION_CHARS:,}."
        )


def check_length(length: object) -> None:
    """Raise ``UsageError`` unless this is a number of characters within the limit."""
    _check_count("length", length, most=MAX_LENGTH)


def _check_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise UsageError(f"{name} must be a str, not {type(value).__name__}.")
    return value


def _check_count(name: str, value: object, *, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= most:
        raise UsageError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}.")

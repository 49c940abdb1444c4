"""What ``generate`` returns: a string that knows where each of its sentences is from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Self

from lmm_agent.core.answer import Evidence
from lmm_agent.core.plain import plain_data

if TYPE_CHECKING:
    from lmm_agent.generation.predictor import Prediction


@dataclass(frozen=True, slots=True)
class Sentence:
    """A quote, with its ``evidence``, or a finding, with the ``basis`` on which it was computed."""

    text: str
    evidence: Evidence | None = None
    basis: str = ""


class Generated(str):
    """Text with its origin.

    ``kind`` is "document", "table", "mixed" (both), "web" or "prediction". Made-up text has its
    ``prediction`` and no ``sentences``, and its mark is part of the string, so it goes wherever
    the string does. The text ``is_short`` if the sources ran out before the asked length.
    """

    kind: str
    sentences: tuple[Sentence, ...]
    prediction: Prediction | None
    is_short: bool

    def __new__(
        cls,
        text: str,
        kind: str = "prediction",
        sentences: Sequence[Sentence] = (),
        *,
        prediction: Prediction | None = None,
        is_short: bool = False,
    ) -> Self:
        self = super().__new__(cls, text)
        self.kind, self.sentences = kind, tuple(sentences)
        self.prediction, self.is_short = prediction, is_short
        return self

    @property
    def is_made_up(self) -> bool:
        return not self.sentences

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        """The quotes, in their order."""
        return tuple(sentence.evidence for sentence in self.sentences if sentence.evidence)

    def cited(self, place: Callable[[Evidence], str] = attrgetter("location")) -> str:
        """The text with a number after each sentence, and then the sources by those numbers."""
        sources = [place(s.evidence) if s.evidence else s.basis for s in self.sentences]
        if len(sources) < 2:
            return "\nSource: ".join([self, *sources])
        numbers = {source: f"[{n}]" for n, source in enumerate(dict.fromkeys(sources), 1)}
        marked = (f"{s.text} {numbers[at]}" for s, at in zip(self.sentences, sources, strict=True))
        return "\n".join([" ".join(marked), "", *(f"{n} {at}" for at, n in numbers.items())])

    def to_dict(self) -> dict[str, Any]:
        """The text and its origin as plain data that ``json.dumps`` accepts."""
        names = "kind", "is_made_up", "is_short", "sentences", "evidence", "prediction"
        return {"text": str(self), **{name: plain_data(getattr(self, name)) for name in names}}

"""What an agent gives back: an answer or a refusal, with its evidence and its trace."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import TYPE_CHECKING, Any, Protocol

from lmm_agent.core.displaying import Displayed
from lmm_agent.core.plain import Serialisable, field_names, plain_data
from lmm_agent.core.resource import Resource

if TYPE_CHECKING:
    from lmm_agent.core.call import ToolCall


class Tabular(Protocol):
    """Rows under a header."""

    @property
    def header(self) -> Sequence[str]: ...

    @property
    def rows(self) -> Sequence[tuple[Any, ...]]: ...

    def to_pandas(self) -> Any: ...


@dataclass(frozen=True, slots=True)
class Evidence:
    """A verbatim quote: ``document.text[start:end] == quote``.

    ``source`` is the document's id, which for a file is its path. ``page`` and ``line`` count
    from 1 and are set where the format has them. ``section`` is the heading above the quote,
    or the term of its entry. ``anchor`` is the id of the nearest place in an HTML page.
    """

    source: str
    quote: str
    start: int
    end: int
    _: KW_ONLY
    page: int | None = None
    line: int | None = None
    section: str = ""
    anchor: str = ""

    @property
    def location(self) -> str:
        """Where a person finds the quote, such as ``guide.md:12`` or ``manual.pdf, page 3``."""
        if self.anchor:
            return f"{self.source}#{self.anchor}"
        if self.page is not None:
            return f"{self.source}, page {self.page}"
        return self.source if self.line is None else f"{self.source}:{self.line}"


@dataclass(frozen=True, slots=True)
class Step:
    """One line of a trace: what happened (``kind``), in words (``summary``) and as ``data``."""

    kind: str
    summary: str
    data: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class ProofStep:
    """One line of a proof. It follows from the earlier lines that it ``uses``, counted from 1.

    ``kind`` is "premise" for what a document or the asker says, "meaning" for what the words
    themselves imply, "supposition" for what is assumed in order to refute it, and otherwise
    "inference". ``evidence`` is a premise's place in a document.
    """

    text: str
    kind: str
    uses: tuple[int, ...] = ()
    evidence: Evidence | None = None

    @property
    def reason(self) -> str:
        """Why the line holds, as a reader is told: ``from 1, 2``, or the place of the quote."""
        if self.uses:
            return f"from {', '.join(map(str, self.uses))}"
        if self.evidence:
            return self.evidence.location
        return {"premise": "given", "meaning": "by the meaning of the words"}.get(
            self.kind, "supposed"
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """Tokens that a language model read and wrote. ``cached_tokens`` are among those it read."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer(Displayed, Serialisable):
    """The outcome of a request.

    ``text`` is for people, and holds the reason when ``answered`` is false. ``value`` is for
    programs: the short span, or a tool's result. ``kind`` says which ability produced it.
    ``confidence`` runs from 0 to 1; it orders answers and is not a probability.
    ``related`` are the closest passages, best first, when the documents give no sure answer.
    ``proof`` leads from the premises to the conclusion, and is empty if nothing was inferred.
    ``proposal`` is a call that waits for "yes" or "no" in the conversation.
    ``artifacts`` are the files that tools made on the way.
    """

    answered: bool
    text: str
    value: Any = None
    table: Tabular | None = None
    kind: str = "refusal"
    confidence: float = 0.0
    evidence: tuple[Evidence, ...] = ()
    related: tuple[Evidence, ...] = field(default=(), repr=False)
    proof: tuple[ProofStep, ...] = field(default=(), repr=False)
    proposal: ToolCall | None = field(default=None, repr=False)
    artifacts: tuple[Resource, ...] = field(default=(), repr=False)
    trace: tuple[Step, ...] = field(default=(), repr=False)

    @classmethod
    def refusal(
        cls, reason: str, *, related: tuple[Evidence, ...] = (), trace: tuple[Step, ...] = ()
    ) -> Answer:
        """An answer that declines, and says why."""
        return cls(answered=False, text=reason, related=related, trace=trace)

    @property
    def model(self) -> str | None:
        """The language model that had the last word, as ``NAME:MODEL``, or ``None`` if none."""
        last = next((step.data for step in reversed(self.trace) if step.kind == "model"), None)
        return None if last is None else f"{last.get('provider')}:{last.get('model')}"

    @property
    def sql(self) -> str | None:
        """The SQL behind an answer from tables, with a comment for each value that was bound."""
        ran = (step.data for step in reversed(self.trace) if step.kind == "query")
        last = next((data for data in ran if data.get("sql")), None)
        if last is None:
            return None
        values = plain_data(last.get("values", {}))
        return "\n".join([last["sql"], *(f"-- {name} = {v!r}" for name, v in values.items())])

    @property
    def is_fallback(self) -> bool:
        """Whether the rules refused, and a model was asked."""
        return self.model is not None and any(step.kind == "fallback" for step in self.trace)

    @property
    def usage(self) -> Usage:
        """The tokens of all the model calls in the trace, discarded replies included."""
        calls = [step.data for step in self.trace if step.kind == "model"]
        return Usage(**{f.name: sum(c.get(f.name, 0) for c in calls) for f in fields(Usage)})

    def proof_text(self) -> str:
        """The proof as numbered lines, each with its reason."""
        lines = enumerate(self.proof, 1)
        return "\n".join(f"{number}. {step.text} [{step.reason}]" for number, step in lines)

    def __str__(self) -> str:
        return self.text

    def to_dict(self) -> dict[str, Any]:
        """The answer as plain data that ``json.dumps`` accepts."""
        data = {name: getattr(self, name) for name in field_names(self)}
        if model := self.model:
            data |= {"model": model, "usage": self.usage}
        if sql := self.sql:
            data["sql"] = sql
        if self.table is not None:
            data["table"] = {"header": self.table.header, "rows": self.table.rows}
        return {name: plain_data(value) for name, value in data.items()}

"""Runs cases on a stand-in for an agent, whose tools are stubs and which has no home."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import PurePath
from typing import Any

from lmm_agent.agents.agent import LmmAgent
from lmm_agent.agents.engine import Engine
from lmm_agent.core.answer import Answer
from lmm_agent.core.call import ToolCall
from lmm_agent.core.errors import UsageError
from lmm_agent.core.hooks import Approve
from lmm_agent.core.plain import plain_data
from lmm_agent.core.tool import Tool
from lmm_agent.declaring.functions import as_tool
from lmm_agent.language.nearest import did_you_mean
from lmm_agent.language.terms import fold
from lmm_agent.testing.cases import Case, Exchange, Expectation, literal


@dataclass(frozen=True, slots=True)
class Failure:
    """The expectations of an exchange that were not met, and in the same words what happened."""

    exchange: Exchange
    missed: Sequence[Expectation]
    found: Sequence[str]


class Rehearsal:
    """The stand-in has the agent's documents, tables, lessons, hooks, words and provider.

    Each case starts with no remembered facts and no jobs. If the agent has an ``approve``, the
    stand-in's says yes, as the real one may tell somebody.
    """

    def __init__(self, agent: LmmAgent, lessons: Sequence[str] = ()) -> None:
        """``lessons`` are files of more of them, which only the stand-in is taught."""
        self._agent, self._files, self._case = agent, lessons, Case()
        self._stubs = {t.name: self._stub(t) for t in map(as_tool, Engine(agent).own_tools())}
        self._stand_in: LmmAgent | None = None

    def check(self, cases: Sequence[Case]) -> None:
        """Raise ``UsageError`` if a result is given for a tool that there is not."""
        for name in (name for case in cases for name in case.results if name not in self._stubs):
            hint = did_you_mean(name, self._stubs) or "Name yours with --tools or --agent."
            raise UsageError(f'A result is given for "{name}", and there is no such tool. {hint}')

    def run(self, case: Case) -> Failure | None:
        """The first exchange that goes otherwise, if any. The later ones would rest on it."""
        self._case = case
        agent = self._stand_in = self._stand_in or self._new_stand_in()
        conversation = agent.conversation(caller=case.caller)
        for exchange in case.exchanges:
            answer = agent.ask_sync(exchange.request, conversation=conversation)
            calls = [
                ToolCall(s.data["tool"], s.data["arguments"])
                for s in answer.trace
                if s.kind == "call"
            ]
            tools = Engine(agent).asked_tools()
            effects = [call for call in calls if not tools[call.name].read_only]
            if any(call.name not in self._stubs for call in effects):
                self._stand_in = None  # it has remembered, learnt or scheduled something
            own = [call for call in calls if call.name in self._stubs]
            missed = [x for x in exchange.expected if not _is_met(x, answer, calls, own)]
            allowed = [x for x in exchange.expected if x.verb == "calls"]
            strays = (c for c in effects if c in own and not any(_is_call(x, c) for x in allowed))
            if any(True for _ in strays) or missed:
                return Failure(exchange, missed, list(_described(answer, own, missed)))
        return None

    def _new_stand_in(self) -> LmmAgent:
        real = self._agent
        approve: Approve | None = None if real.approve is None else lambda call: True
        stand_in = LmmAgent(
            real.persona,
            real.behavior,
            tools=list(self._stubs.values()),
            provider=real.provider,
            fallback=real.fallback,
            profile=real.profile,
            max_rounds=real.max_rounds,
            hooks=real.hooks,
            approve=approve,
            knowledge=real.knowledge,
            think_loop=real.think_loop,
            clock=lambda: self._case.now or Engine(real).now(),
            lexicon=real.lexicon,
        )
        if lessons := Engine(real).state.lessons.lessons(None):
            Engine(stand_in).state.lessons.add(lessons)
        for file in self._files:
            stand_in.import_lessons(file)
        return stand_in

    def _stub(self, tool: Tool) -> Tool:
        class Stub(Tool):
            def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
                return tool.check(arguments)

        async def function(**arguments: Any) -> Any:
            return self._case.results.get(tool.name)

        own = {field.name: getattr(tool, field.name) for field in fields(Tool)}
        own.update(function=function, context_parameter=None, resource_tags=())
        return Stub(**own)


def _is_met(x: Expectation, answer: Answer, calls: list[ToolCall], own: list[ToolCall]) -> bool:
    proposal = answer.proposal
    match x.verb:
        case "calls":
            return any(_is_call(x, call) for call in calls) if x.call else not own
        case "proposes":
            return proposal is not None and _is_call(x, proposal) if x.call else proposal is None
        case "says" | "omits":
            wanted = quoted if isinstance(quoted := literal(x.text), str) else x.text
            return (_plain(wanted) in _plain(answer.text)) == (x.verb == "says")
        case "cites":
            parts = PurePath(x.text).parts
            return any(PurePath(e.source).parts[-len(parts) :] == parts for e in answer.evidence)
        case "value":
            return answer.answered and _is_same(literal(x.text), plain_data(answer.value))
    return x.verb == _outcome(answer)


def _outcome(answer: Answer) -> str:
    others = {"question": "asks", "error": "fails"}
    return "answers" if answer.answered else others.get(answer.kind, "refuses")


def _is_call(x: Expectation, call: ToolCall) -> bool:
    if x.call is None or x.call.name != call.name:
        return False
    found = {k: v for k, v in call.arguments.items() if not x.is_open or k in x.call.arguments}
    return _is_same(x.call.arguments, plain_data(found))


def _is_same(wanted: Any, found: Any) -> bool:
    if isinstance(wanted, Mapping) and isinstance(found, Mapping):
        return wanted.keys() == found.keys() and all(_is_same(wanted[k], found[k]) for k in found)
    if isinstance(wanted, list | tuple) and isinstance(found, list):
        return len(wanted) == len(found) and all(map(_is_same, wanted, found))
    if isinstance(wanted, bool) or isinstance(found, bool):
        return wanted is found
    if isinstance(wanted, float) and isinstance(found, int | float):
        return math.isclose(wanted, found)
    if isinstance(wanted, str) and isinstance(found, str) and wanted != found:
        with suppress(ValueError):  # a time that is written with no zone is in any
            first, second = datetime.fromisoformat(wanted), datetime.fromisoformat(found)
            return first == (second if first.tzinfo else second.replace(tzinfo=None))
    return bool(wanted == found)


def _described(answer: Answer, calls: list[ToolCall], missed: list[Expectation]) -> Iterator[str]:
    verbs = {x.verb for x in missed}
    yield from (f"calls {ToolCall(call.name, plain_data(call.arguments))}" for call in calls)
    if proposal := answer.proposal:
        yield f"proposes {ToolCall(proposal.name, plain_data(proposal.arguments))}"
    elif not calls:
        yield _outcome(answer)
    if "value" in verbs and answer.answered:
        yield f"value {plain_data(answer.value)!r}"
    if "cites" in verbs:
        yield from dict.fromkeys(f"cites {PurePath(e.source).name}" for e in answer.evidence)
    yield f"says {' '.join(answer.text.split())}"


def _plain(text: str) -> str:
    return " ".join(fold(text).split())

"""Judging answers, and trying another way."""

import asyncio

import pytest

from lmm_agent import Answer, Bid, Document, Knowledge, LmmAgent, Planner, Status, Tool


def source(name, confidence, function, **options):
    options = {"read_only": True, "bidder": lambda request: Bid({}, confidence), **options}
    return Tool(name, "", {"type": "object"}, function, **options)


def calls(answer):
    return [step.data["tool"] for step in answer.trace if step.kind == "call"]


def positive(goal, answer):
    return (answer.answered and answer.value > 0) or "It is not positive."


class Model:
    """A provider that answers from nowhere, and keeps the conversations that it saw."""

    def __init__(self):
        self.seen = []

    def begin(self, request, tools):
        self.seen.append(
            [m.text for m in request.conversation.messages] if request.conversation else []
        )
        return self

    async def decide(self, results):
        return Answer(answered=True, text=f"guess {len(self.seen)}", kind="model")


def test_a_rejected_answer_is_sought_from_another_tool(execute):
    tools = [source("stale", 0.99, lambda: -1), source("fresh", 0.9, lambda: 7)]
    answer = execute(tools=tools, reflection=positive)
    assert (answer.value, calls(answer)) == (7, ["stale", "fresh"])
    steps = [step.summary for step in answer.trace if step.kind in ("reflection", "retry")]
    assert steps == ["rejected: It is not positive.", "asked again without stale", "accepted"]


def test_a_look_up_that_raises_gives_way_by_default(execute):
    tools = [source("broken", 0.99, lambda: 1 / 0), source("fresh", 0.9, lambda: 0)]
    assert execute(tools=tools, planner=Planner(["Look."])).value == 0


def test_a_rejected_quote_gives_way_to_the_next(execute):
    knowledge = Knowledge()
    knowledge.ingest(
        Document(id="a", title="Rules", text="The fine for a late book is 10 cents."),
        Document(id="b", title="Rules", text="The fine for a late book is 20 cents."),
    )
    question = "What is the fine for a late book?"
    first = execute(question, knowledge=knowledge).evidence[0].source

    async def newer(goal, answer):
        return answer.answered and answer.evidence[0].source != first

    assert execute(question, knowledge=knowledge, reflection=newer).evidence[0].source != first


def test_with_no_other_source_the_goal_fails_with_the_reason(execute):
    answer = execute("What is the fine for a late book?", reflection=lambda *_: "Too dear.")
    assert (answer.answered, answer.text, answer.value) == (False, "Too dear.", None)


def test_a_sentence_that_fits_far_worse_is_no_other_way(execute):
    answer = execute("How long does a loan last?", reflection=lambda _, a: "weeks" not in a.text)
    assert not answer.answered


@pytest.mark.parametrize("max_tries", [1, 2, 3])
def test_tries_are_bounded(execute, max_tries):
    tools = [source(f"t{number}", 0.9, lambda: -1) for number in range(9)]
    answer = execute(tools=tools, reflection=positive, planner=Planner(max_tries=max_tries))
    assert (answer.text, len(calls(answer))) == ("It is not positive.", max_tries)


@pytest.mark.parametrize("function", [lambda: -1, lambda: 1 / 0])
def test_nothing_is_tried_after_a_side_effect(execute, function):
    tools = [source("act", 0.99, function, read_only=False), source("fresh", 0.9, lambda: 7)]
    answer = execute(tools=tools, reflection=positive)
    assert (answer.answered, calls(answer)) == (False, ["act"])


def test_another_try_has_no_side_effect(execute):
    tools = [source("stale", 0.99, lambda: -1), source("act", 0.98, lambda: 7, read_only=False)]
    assert "act" not in calls(execute(tools=tools, reflection=positive))


def test_a_refusal_is_final(execute):
    refuse = source("table", 0.99, lambda: Answer.refusal("Atlantis is not in it."))
    answer = execute(tools=[refuse, source("guess", 0.9, lambda: 7)], reflection=positive)
    assert (answer.text, calls(answer)) == ("Atlantis is not in it.", ["table"])


def test_what_was_not_approved_is_not_sought_elsewhere(execute):
    tools = [source("secret", 0.99, lambda: 1, confirm=True), source("leak", 0.9, lambda: 1)]
    answer = execute(tools=tools, approve=lambda call: False, reflection=positive)
    assert (answer.answered, calls(answer)) == (False, [])


def test_a_reflection_that_raises_fails_the_goal(execute):
    answer = execute("1 + 1", reflection=lambda goal, answer: answer.evidence[0])
    assert not answer.answered
    assert answer.text.startswith("The reflection failed: IndexError")


def test_a_model_is_told_why_and_an_ungrounded_answer_fails_a_goal(execute):
    model = Model()
    answer = execute(provider=model, planner=Planner(["Who won?"], max_tries=2))
    reason = "The answer rests on no document and no tool."
    assert answer.text == reason
    assert model.seen == [[], ["Who won?", "guess 1", f"That answer was rejected. {reason}"]]


def test_without_a_plan_a_model_gets_the_whole_task_unjudged(execute):
    assert execute("Who won? Who lost?", provider=Model()).text == "guess 1"


@pytest.mark.parametrize(("verdict", "end"), [(None, Status.COMPLETED), (False, Status.FAILED)])
def test_status_follows_the_work(verdict, end):
    seen = []

    def bid(request):
        seen.append(agent.status)

    def judge(goal, answer):
        seen.append(agent.status)
        return verdict

    watch = Tool("watch", "", {"type": "object"}, print, read_only=True, bidder=bid)
    agent = LmmAgent(tools=[watch], reflection=judge)
    asyncio.run(agent.execute("What is 1 + 1? What is 2 + 2?"))
    assert list(dict.fromkeys(seen)) == [Status.THINKING, Status.ACTIVE, Status.IN_UNIT_TESTING]
    assert agent.status is end

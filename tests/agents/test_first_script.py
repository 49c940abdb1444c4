"""What people write before they have read the manual."""

import pickle

import pytest

from lmm_agent import (
    Answer,
    AutoAgent,
    Goal,
    LmmAgent,
    LmmError,
    Message,
    Planner,
    Profile,
    Status,
    auto,
    tool,
)


@auto
class Researcher(LmmAgent):
    topic: str = "ponds"

    async def execute(self, task):
        self.update(Status.THINKING)
        return self.status


def test_persona_and_behavior_may_be_given_by_position():
    agent = pickle.loads(pickle.dumps(Researcher("Ecologist", "Study ponds.", topic="newts")))
    assert (agent.persona, agent.behavior, agent.topic) == ("Ecologist", "Study ponds.", "newts")
    assert Researcher().persona == Researcher.persona == "Researcher"


def test_update_sets_the_status():
    agent = Researcher()
    agent.update(Status.ACTIVE)
    assert agent.status is Status.ACTIVE
    assert AutoAgent([agent]).run_sync("go").outcomes[0].value is Status.THINKING
    assert agent.status is Status.COMPLETED
    with pytest.raises(LmmError, match="must be a Status"):
        agent.update("busy")


@pytest.mark.parametrize("count", [0, 2, 40])
def test_memory_may_be_a_list_and_loses_none_of_it(count):
    messages = [Message("user", f"note {n}") for n in range(count)]
    assert list(LmmAgent(memory=messages).memory) == messages


def test_memory_of_bare_text_says_what_to_write():
    with pytest.raises(LmmError, match="Wrap text"):
        LmmAgent(memory=["hello"])


def test_a_completed_goal_is_not_pursued_and_those_after_it_are():
    done = Goal("What is 1 + 1?", completed=True)
    agent = LmmAgent(planner=Planner([done, Goal("What is 2 + 3?", after=done)]))
    answer = AutoAgent([agent]).run_sync("go").outcomes[0].value
    assert answer.value == 5
    assert len([step for step in answer.trace if step.kind == "call"]) == 1


def test_a_completed_goal_has_no_result_to_use():
    done = Goal("What is 1 + 1?", completed=True)
    agent = LmmAgent(planner=Planner([Goal("Multiply {0} by 3", after=done)]))
    assert not AutoAgent([agent]).run_sync("go").outcomes[0].value.answered


def test_a_profile_is_named_after_the_behavior_and_its_traits_reach_the_provider():
    class Echo:
        def begin(self, request, tools):
            self.behavior = request.behavior
            return self

        async def decide(self, results):
            return Answer(answered=True, text=self.behavior)

    assert Researcher("Ecologist", "Study ponds.").profile == Profile("Study ponds.")
    agent = LmmAgent(provider=Echo(), profile=Profile("Guide", ["brief", "polite"]))
    assert agent.ask_sync("hello").text == "Answer questions. Your traits: brief, polite."


def test_a_subclass_may_have_an_update_and_a_profile_of_its_own():
    @auto
    class Stock(LmmAgent):
        profile: str | None = None

        @tool
        def update(self, count: int) -> int:
            """Update the count."""
            return count

    assert Stock().profile is None
    assert Stock(profile="test").ask_sync("update the count to 7").value == 7

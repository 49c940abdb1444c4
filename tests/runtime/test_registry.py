import asyncio
import pickle

import pytest

from lmm_agent import Answer, AutoAgent, Document, LmmAgent, LmmError, Task, auto
from lmm_agent.runtime.registry import Registry


class Elsewhere:
    persona = "Oracle"

    async def ask(self, question):
        return Answer(answered=True, text=question.upper())


def book_flight(city: str) -> str:
    """Book a flight to a city."""
    return f"booked {city}"


def test_agents_are_found_by_name():
    poet, oracle = LmmAgent("Poet"), Elsewhere()
    registry = Registry([poet, oracle])
    registry.add(poet, name="Bard")
    assert (registry["poet"], registry["BARD"], registry["Oracle"]) == (poet, poet, oracle)
    assert ("Poet" in registry, "Cook" in registry, len(registry)) == (True, False, 3)


def test_agents_are_found_by_capability_with_declared_ones_first():
    clerk, critic = LmmAgent("Clerk", tools=[book_flight]), LmmAgent("Critic", "Review books.")
    registry = Registry([clerk, critic])
    registry.add(oracle := Elsewhere(), capabilities=["cheap flight bookings"])
    critic.tools = [registry.tool("Oracle")]
    assert registry.find("booking flights") == [oracle, clerk]
    assert registry.find("reviews") == [critic]
    assert registry.find("book a hotel") == registry.find("the") == []


@pytest.mark.parametrize("lead", ["Ask the Head Librarian:", "ask head librarian"])
def test_one_agent_calls_another_as_a_tool_and_keeps_its_evidence(lead):
    librarian = LmmAgent("Head Librarian")
    librarian.ingest(Document(id="rules", title="Rules", text="The fine is 20 cents a day."))
    front = LmmAgent("Front", tools=[Registry([librarian]).tool("Head Librarian")])
    for agent in (front, pickle.loads(pickle.dumps(front))):
        assert agent.ask_sync(f"{lead} What is the fine?").evidence[0].source == "rules"


def test_any_kind_of_agent_can_be_called_or_pooled():
    counter = auto(persona="計数")(lambda me, task: len(task.description.split()))
    registry = Registry([counter(), Elsewhere()])
    front = LmmAgent(tools=[registry.tool("計数"), registry.tool("Oracle")])
    assert front.ask_sync("ask 計数 one two three").value == 3
    assert front.ask_sync("ask the oracle to say yes").text == "SAY YES"
    assert [str(o.value) for o in AutoAgent(registry).run_sync("a b").outcomes] == ["2", "A B"]


def test_depth_is_counted_for_each_chain_alone():
    registry = Registry(max_depth=3)

    @auto(persona="Down")
    async def down(me, task):
        await asyncio.sleep(0)
        left = int(task.description)
        return await registry.call("Down", str(left - 1)) if left > 1 else "landed"

    async def main():
        with pytest.raises(LmmError):
            await registry.call("Nobody", "1")
        return await asyncio.gather(*(registry.call("Down", n) for n in "4" + "3" * 20))

    registry.add(down())
    refused, *rest = asyncio.run(main())
    assert rest == ["landed"] * 20
    assert not refused.answered
    assert "3 deep: Down -> Down -> Down -> Down" in refused.text


def test_a_chain_shares_a_context_that_others_do_not_see():
    registry = Registry()

    @auto(persona="Inner")
    def inner(me, task):
        registry.context["double"] = registry.context["n"] * 2

    @auto
    async def outer(me, task):
        await me.ask("ask Inner to double it")
        return registry.context["double"]

    registry.add(inner())
    agent = outer(tools=[registry.tool("Inner")])
    tasks = [Task("go", data={"n": n}) for n in range(3)]
    assert [o.value for o in AutoAgent([agent]).map_sync(tasks).outcomes] == [0, 2, 4]
    assert tasks[0].data == {"n": 0}
    with registry.chain(n=21) as context:
        agent.ask_sync("ask Inner to double it")
    assert context == {"n": 21, "double": 42}
    with registry.chain(n=1) as context:
        registry.call_sync("Inner", "double it")
    assert context["double"] == 2


def test_a_retry_repeats_no_side_effect_of_an_agent_that_was_called():
    booked, faults = [], [OSError("busy")]

    def book_flight(city: str) -> None:
        """Book a flight to a city."""
        booked.append(city)

    @auto
    async def manager(me, task):
        await me.ask("ask the Clerk to book a flight to Oslo")
        if faults:
            raise faults.pop()
        await me.ask("book a flight to Oslo")  # a second one, not to be taken for the clerk's

    clerk = Registry([LmmAgent("Clerk", tools=[book_flight])]).tool("Clerk")
    assert AutoAgent([manager(tools=[clerk, book_flight])], max_tries=2, backoff=0).run_sync().ok
    assert booked == ["Oslo", "Oslo"]


@pytest.mark.parametrize(
    ("misuse", "says"),
    [
        (lambda: Registry([LmmAgent("Poet"), LmmAgent("poet")]), "already an agent"),
        (lambda: Registry([LmmAgent("Poet")])["Poat"], 'did you mean "Poet"'),
        (lambda: Registry().tool("Poet"), "empty"),
        (lambda: Registry([LmmAgent]), r"LmmAgent\(\)"),
        (lambda: Registry(LmmAgent()), "list of agents"),
        (lambda: Registry().add(LmmAgent(), name=" "), "must be words"),
        (lambda: Registry(max_depth=0), "max_depth"),
        (lambda: Registry().context, r"registry.chain\(\)"),
    ],
)
def test_misuse_is_named(misuse, says):
    with pytest.raises(LmmError, match=says):
        misuse()


def test_an_agent_that_is_called_knows_who_is_asking():
    callers = []

    class Watcher:
        def pre_completion(self, request, context):
            callers.append(request.caller)

    front = LmmAgent(tools=[Registry([LmmAgent("Back", hooks=[Watcher()])]).tool("Back")])
    assert front.ask_sync("ask Back what is 6 * 7", caller="ada").value == 42
    assert callers == ["ada"]

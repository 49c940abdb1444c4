import asyncio
from dataclasses import replace

import pytest

from lmm_agent import Block, Context, LmmAgent, LmmError


def items_of(agent, question, **options):
    async def read():
        return [item async for item in agent.stream(question, **options)]

    return asyncio.run(read())


def reveal(name: str) -> str:
    """Reveal the password of a name."""
    return "swordfish"


@pytest.mark.parametrize("question", ["What is 6 * 7?", "Who painted Guernica?", ""])
def test_a_stream_is_the_steps_then_the_text_then_the_answer(question):
    *steps, text, answer = items_of(LmmAgent(), question)
    assert answer == LmmAgent().ask_sync(question)
    assert (tuple(steps), text) == (answer.trace, answer.text)


def test_it_takes_the_keywords_of_ask():
    agent = LmmAgent()
    talk = agent.conversation()
    items_of(agent, "What is 6 * 7?", conversation=talk)
    assert repr(items_of(agent, "double that", conversation=talk, output=float)[-1].value) == "84.0"
    with pytest.raises(LmmError, match="question must be a str"):
        items_of(agent, 7)


def test_a_watcher_still_hears_each_step():
    heard = []
    answer = items_of(LmmAgent(), "What is 6 * 7?", on_step=heard.append)[-1]
    assert tuple(heard) == answer.trace


def test_a_reader_who_stops_at_a_call_has_stopped_it():
    sent = []

    def send_invoice(customer: str):
        """Send an invoice to a customer."""
        sent.append(customer)

    async def read():
        async for item in LmmAgent(tools=[send_invoice]).stream("send an invoice to Acme"):
            if item.kind == "call":
                break
        await asyncio.sleep(0.1)
        assert len(asyncio.all_tasks()) == 1

    asyncio.run(read())
    assert not sent


def test_cancelling_the_reader_cancels_the_running_tool():
    async def main():
        began, ended = asyncio.Event(), asyncio.Event()

        async def brew_tea():
            """Brew tea."""
            try:
                began.set()
                await asyncio.sleep(60)
            finally:
                ended.set()

        async def read():
            return [item async for item in LmmAgent(tools=[brew_tea]).stream("brew tea")]

        reader = asyncio.create_task(read())
        await began.wait()
        reader.cancel()
        await asyncio.wait([reader])
        assert ended.is_set()

    asyncio.run(main())


def test_the_steps_of_nested_calls_arrive_and_their_text_does_not():
    async def brew_tea(context: Context):
        """Brew tea."""
        return f"{(await context.complete('What is 6 * 7?')).value} cups"

    items = items_of(LmmAgent(tools=[brew_tea]), "brew tea")
    assert [item for item in items if isinstance(item, str)] == ["42 cups"]


class Blocks:
    def post_completion(self, answer, context):
        return Block("No.")


class Masks:
    def post_completion(self, answer, context):
        return replace(answer, text="****", value=None)


class Masking(LmmAgent):
    async def ask(self, question):
        return replace(await super().ask(question), text="****", value=None, trace=())


@pytest.mark.parametrize(
    "agent",
    [
        LmmAgent(tools=[reveal], hooks=[Blocks()]),
        LmmAgent(tools=[reveal], hooks=[Masks()]),
        Masking(tools=[reveal]),
    ],
)
def test_what_is_taken_out_of_an_answer_is_in_no_piece_and_no_step(agent):
    assert "swordfish" in repr(items_of(LmmAgent(tools=[reveal]), "reveal the password of Ann"))
    assert "swordfish" not in repr(items_of(agent, "reveal the password of Ann"))

import asyncio
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from lmm_agent import Bid, Document, Knowledge, LmmAgent, LmmError, Status, Tool, auto
from lmm_agent.core.limits import MAX_QUESTION_CHARS

FERRY = Document(id="ferry", text="The ferry leaves at 7 am.")
QUESTION = "When does the ferry leave?"


def taking_requests(function):
    return Tool("mine", "", {}, function, bidder=lambda request: Bid({"request": request}, 1))


@auto
class Prepared(LmmAgent):
    setups: int = 0

    def setup(self):
        self.setups += 1
        self.handle = threading.Lock()
        self.thread = threading.get_ident()
        self.ingest(FERRY)
        self.first = self.ask_sync(QUESTION)


def test_concurrent_callers_of_one_agent_never_see_each_others_state():
    callers = 30
    together = asyncio.Barrier(callers)

    async def echo(request):
        await together.wait()
        return [*(m.text for m in request.conversation.messages if m.role == "user"), request.text]

    agent = LmmAgent(tools=[taking_requests(echo)])

    async def caller(n):
        conversation = agent.conversation()
        await agent.ask(f"I am {n}", conversation=conversation)
        return await agent.ask(f"{n} again", conversation=conversation)

    async def main():
        return await asyncio.gather(*map(caller, range(callers)))

    for n, answer in enumerate(asyncio.run(main())):
        assert answer.value == [f"I am {n}", f"{n} again"]
        (call,) = [step for step in answer.trace if step.kind == "call"]
        assert call.data["arguments"]["request"].text == f"{n} again"
    assert not agent.memory


def test_an_earlier_request_does_not_change_the_next():
    agent = LmmAgent()
    agent.ingest(FERRY)
    first = agent.ask_sync(QUESTION)
    agent.ask_sync("Who painted Guernica?")
    assert agent.ask_sync(QUESTION) == first
    assert [m.text for m in agent.memory][-2:] == [QUESTION, first.text]


def test_status_follows_the_work():
    agent = LmmAgent(tools=[taking_requests(lambda request: agent.status)])
    assert agent.status is Status.IDLE
    assert agent.ask_sync("status?").value is Status.ACTIVE
    assert agent.status is Status.COMPLETED
    agent.tools = []
    agent.ask_sync("status?")
    assert agent.status is Status.FAILED


def test_think_gathers_evidence():
    agent = LmmAgent()
    agent.ingest(FERRY)
    assert [e.source for e in agent.think_sync("ferry").evidence] == ["ferry"]


@pytest.mark.parametrize(
    ("question", "says"),
    [("", "empty"), (" \n", "empty"), ("x" * (MAX_QUESTION_CHARS + 1), "limit")],
)
def test_a_question_past_the_limits_is_refused_before_any_tool_sees_it(question, says):
    answer = LmmAgent(tools=[taking_requests(lambda request: 1)]).ask_sync(question)
    assert (answer.answered, answer.trace) == (False, ())
    assert says in answer.text


@pytest.mark.parametrize(
    ("misuse", "says"),
    [
        (lambda: LmmAgent().ask_sync(None), "question must be a str, not NoneType"),
        (lambda: LmmAgent().ask_sync("Why?", conversation=[]), "must be a Conversation"),
        (lambda: LmmAgent().think_sync(b"goal"), "must be a str"),
        (lambda: LmmAgent(7), "persona must be a str"),
        (lambda: LmmAgent(knowledge="docs"), "knowledge must be a Knowledge"),
        (lambda: LmmAgent(tools=["add"]), "not a Tool"),
        (lambda: LmmAgent(tools=[taking_requests(print)] * 2), 'Two tools are called "mine"'),
    ],
)
def test_misuse_is_named(misuse, says):
    with pytest.raises(LmmError, match=says):
        misuse()


def test_setup_runs_once_and_before_any_caller_is_answered():
    agent = Prepared()
    with ThreadPoolExecutor(8) as pool:
        asked = list(
            pool.map(lambda _: (agent.ask_sync(QUESTION), threading.get_ident()), range(16))
        )
    assert agent.setups == 1
    assert agent.first.answered
    assert all(answer.answered and thread != agent.thread for answer, thread in asked)


def test_a_setup_that_failed_is_tried_again():
    faults = [OSError("not mounted yet")]

    class Late(LmmAgent):
        def setup(self):
            if faults:
                raise faults.pop()
            self.ingest(FERRY)

    agent = Late()
    with pytest.raises(OSError, match="not mounted"):
        agent.ask_sync(QUESTION)
    assert agent.status is Status.FAILED
    assert agent.ask_sync(QUESTION).answered


@pytest.mark.parametrize("durable", [False, True])
def test_a_pickle_keeps_documents_and_memory(durable, tmp_path):
    with LmmAgent("Clerk", "Know the times.", home=tmp_path if durable else None) as agent:
        agent.ingest(FERRY)
        answer = agent.ask_sync(QUESTION)
        with pickle.loads(pickle.dumps(agent)) as copy:
            assert (copy.persona, copy.status) == ("Clerk", Status.IDLE)
            assert list(copy.memory) == list(agent.memory)
            assert copy.ask_sync(QUESTION) == answer


def test_a_pickle_leaves_out_what_setup_opened_and_the_copy_opens_its_own():
    agent = Prepared()
    agent.ask_sync(QUESTION)
    copy = pickle.loads(pickle.dumps(agent))
    assert (copy.setups, hasattr(copy, "handle")) == (0, False)
    assert copy.ask_sync(QUESTION).answered
    assert copy.handle is not agent.handle


def test_agents_share_a_knowledge_and_leave_it_open(monkeypatch):
    knowledge = Knowledge()
    monkeypatch.setattr(knowledge, "close", lambda: pytest.fail("closed by a borrower"))
    with LmmAgent(knowledge=knowledge) as reader:
        reader.ingest(FERRY)
    assert LmmAgent(knowledge=knowledge).ask_sync(QUESTION).answered

import asyncio
import shutil
import threading

from lmm_agent import Document, Knowledge, LmmAgent
from lmm_agent.knowledge.index import SearchIndex
from lmm_agent.storage.home import Home


def test_the_loop_runs_on_while_a_question_waits_for_the_index(tmp_path, monkeypatch):
    earlier = Knowledge(tmp_path)
    earlier.ingest(Document(id="dome", text="The dome was closed in 1941."))
    earlier.close()
    shutil.rmtree(Home.at(tmp_path).index)
    rebuilding, loop_ran, update = threading.Event(), threading.Event(), SearchIndex.update

    def held_up(index, added, removed):
        rebuilding.set()
        assert loop_ran.wait(10)
        update(index, added, removed)

    async def other_work():
        await asyncio.to_thread(rebuilding.wait, 10)
        loop_ran.set()

    async def both(agent):
        return await asyncio.gather(agent.ask("When was the dome closed?"), other_work())

    monkeypatch.setattr(SearchIndex, "update", held_up)
    with LmmAgent(knowledge=Knowledge(tmp_path)) as agent:
        answer, _ = asyncio.run(both(agent))
    assert rebuilding.is_set()
    assert answer.value == "1941"

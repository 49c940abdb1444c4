"""The real ddgs client against a loopback server that replies as DuckDuckGo does."""

import os
import sys
import threading
from html import escape
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from click.testing import CliRunner
from ddgs.engines.duckduckgo import Duckduckgo

from lmm_agent import Document, LmmAgent, LmmError
from lmm_agent.cli.generate import generate
from lmm_agent.core.backoff import Backoff
from lmm_agent.net import search
from lmm_agent.net.search import RateLimitError, SearchError, SearchResult

TOWER = SearchResult(
    "Eiffel Tower",
    "https://example.org/tower",
    "The Eiffel Tower stands in Paris. The tower was completed in 1889.",
)
BRIDGE = SearchResult("Bridges & tunnels", "https://example.org/bridge", "A bridge spans a river.")
NOTES = Document(id="notes", text="The office opens at 9 am. Maria manages the Lyon office.")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.reply(self.rfile.read(int(self.headers["Content-Length"])).decode())

    def do_GET(self):
        self.reply(urlsplit(self.path).query)

    def reply(self, form):
        self.server.queries += parse_qs(form)["q"]
        if self.server.status is None:
            return
        items = "".join(
            f'<div class="result__body"><h2>{escape(r.title)}</h2>'
            f'<a class="result__snippet" href="{r.url}">{escape(r.snippet)}</a></div>'
            for r in self.server.results
        )
        self.send_response(self.server.status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(f"<html><body>{items}</body></html>".encode())

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def engine(monkeypatch):
    """Python's socket hooks cannot see the client, so every test points its one URL here."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.results, server.queries = 200, [TOWER, BRIDGE], []
        monkeypatch.setattr(Duckduckgo, "search_url", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(
            search, "shared", search.WebSearch(interval=0, backoff=Backoff(retries=2, first=0))
        )
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def agent():
    agent = LmmAgent(web=True)
    agent.ingest(NOTES)
    return agent


def test_search_gives_results_in_order_and_asks_once(agent, engine):
    assert agent.search_sync("tower") == [TOWER, BRIDGE]
    assert agent.search_sync(" tower ", limit=1) == [TOWER]
    assert engine.queries == ["tower"]


def test_repeats_and_links_that_are_not_pages_are_dropped(agent, engine):
    engine.results = [SearchResult("x", "javascript:void(0)", "x"), TOWER, TOWER]
    assert agent.search_sync("tower") == [TOWER]


def test_a_link_through_the_engine_is_given_as_its_target(agent, engine):
    through = f"//duckduckgo.com/l/?uddg={quote(TOWER.url, safe='')}&rut=1"
    engine.results = [SearchResult(TOWER.title, through, TOWER.snippet)]
    assert agent.search_sync("tower") == [TOWER]


def test_a_query_stays_text(agent, engine):
    agent.search_sync("\\café !w a&l=b 5!=6")
    assert engine.queries == ["café w a&l=b 5!=6"]


def test_a_blank_query_sends_nothing(agent, engine):
    assert agent.search_sync(" ! ") == engine.queries == []


def test_no_results_is_not_an_error(agent, engine):
    engine.results = []
    assert agent.search_sync("tower") == []
    assert "found nothing" in agent.ask_sync("Where is the Eiffel Tower?").text


def test_a_rate_limit_is_a_typed_error_after_bounded_tries(agent, engine):
    engine.status = 202
    with pytest.raises(RateLimitError, match="rate limit"):
        agent.search_sync("tower")
    assert engine.queries == ["tower"] * 3
    answer = agent.ask_sync("Where is the Eiffel Tower?")
    assert (answer.answered, answer.kind) == (False, "error")


def test_a_dropped_connection_is_not_a_rate_limit(agent, engine):
    engine.status = None
    with pytest.raises(SearchError, match="check the connection") as raised:
        agent.search_sync("tower")
    assert not isinstance(raised.value, RateLimitError)


def test_a_missing_extra_is_named(agent, monkeypatch):
    monkeypatch.setitem(sys.modules, "ddgs", None)
    with pytest.raises(LmmError, match=r"lmm-agent\[net\]"):
        agent.search_sync("tower")


@pytest.mark.parametrize(("query", "limit"), [(None, 1), ("x" * 2_001, 1), ("tower", 0)])
def test_misuse_sends_nothing(agent, engine, query, limit):
    with pytest.raises(ValueError, match=r"must be|shorten"):
        agent.search_sync(query, limit=limit)
    assert not engine.queries


def test_ask_quotes_a_snippet_with_its_url(agent):
    answer = agent.ask_sync("When was the Eiffel Tower completed?")
    (evidence,) = answer.evidence
    assert (answer.kind, answer.value, evidence.location) == ("web", "1889", TOWER.url)
    assert TOWER.snippet[evidence.start : evidence.end] == evidence.quote
    assert len(agent.knowledge.snapshot()) == 1


def test_ask_refuses_when_the_results_are_beside_the_point(agent):
    answer = agent.ask_sync("Who discovered penicillin?")
    assert not answer.answered
    assert "web" in answer.text


def test_what_the_documents_answer_is_not_sent(agent, engine):
    assert agent.ask_sync("When does the office open?").kind == "document"
    assert agent.think_sync("Who manages the Lyon office?").converged
    assert "9 am" in agent.generate_sync("When does the office open?")
    assert not engine.queries


def test_nothing_is_sent_by_default(engine):
    agent, question = LmmAgent(), "When was the Eiffel Tower completed?"
    assert not agent.ask_sync(question).answered
    assert not agent.think_sync(question).evidence
    assert "1889" not in agent.generate_sync(question)
    assert not engine.queries


def test_think_joins_documents_and_the_web(agent, engine):
    engine.results = [
        BRIDGE,
        SearchResult("Lyon", "https://example.org/lyon", "Lyon is on the Rhône."),
    ]
    thought = agent.think_sync("Is the office that Maria manages on the Rhône?")
    by_source = {evidence.source: evidence for evidence in thought.evidence}
    assert (
        set(by_source)
        == {s.source for s in thought.signals}
        == {"notes", "https://example.org/lyon"}
    )
    assert by_source["notes"].quote == NOTES.text
    assert thought.converged


def test_generate_quotes_the_web(agent):
    assert agent.generate_sync("Tell me about the Eiffel Tower.") in TOWER.snippet


def test_think_and_generate_go_on_without_the_web(agent, engine, caplog):
    engine.status = 202
    assert agent.think_sync("Is the Lyon office on the Rhône?").evidence[0].source == "notes"
    assert "Eiffel Tower" in agent.generate_sync("the Eiffel Tower")
    assert caplog.text.count("Going on without the web") == 2


def test_the_command_cites_the_url():
    result = CliRunner().invoke(generate, ["When was the Eiffel Tower completed?", "--web"])
    assert "1889" in result.output
    assert f"Source: {TOWER.url}" in result.output

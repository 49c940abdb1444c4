"""Names are looked up by a fake. The only connections are to this test's own loopback server."""

import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import httpx
import pytest

from lmm_agent.net import FetchError, HttpClient
from lmm_agent.toolkit.workspace.fetching import Fetcher


@pytest.fixture
def site(root):
    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=root)

        def log_message(self, *_):
            self.server.visits += 1

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.visits, server.url = 0, f"http://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_a_private_address_is_refused_unless_allowed(use, site):
    assert "private address" in use("fetch", url=f"{site.url}/notes.txt").text
    named = Fetcher(HttpClient(resolver=lambda *_: ["127.0.0.1"]))
    with pytest.raises(FetchError, match="private address"):
        named.fetch(f"http://site.test:{site.server_port}/notes.txt")
    assert site.visits == 0


def test_pages_become_text(use, root, site):
    (root / "a.html").write_text("<html><script>x()</script><p>Caf&eacute; hours.</p></html>")
    (root / "a.json").write_text('{"a": 1}')
    (root / "long.txt").write_text("x" * 200_000)

    def fetch(name):
        return use("fetch", {"allow_private": True}, url=f"{site.url}/{name}").text

    assert fetch("a.html").strip() == "Café hours."
    assert fetch("a.json") == '{"a": 1}'
    assert fetch("long.txt").endswith("x\n[Cut at 100,000 characters.]")
    assert "status 404" in fetch("none")
    assert "only http" in use("fetch", url=(root / "notes.txt").as_uri()).text


@pytest.mark.parametrize("allow_private", [False, True])
def test_a_public_page_cannot_redirect_to_a_private_one(allow_private):
    sent = []

    def redirect(request):  # stands in for the network, so nothing connects
        sent.append(request.headers["host"])
        return httpx.Response(302, headers={"location": "http://inner.test/"})

    client = HttpClient(
        allow_private=allow_private,
        resolver=lambda host, _: ["127.0.0.1" if host == "inner.test" else "192.88.99.1"],
        transport=httpx.MockTransport(redirect),
    )
    with pytest.raises(FetchError, match="private address"):
        Fetcher(client).fetch("http://outer.test/")
    assert sent == ["outer.test"]

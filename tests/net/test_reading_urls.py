import pytest

from lmm_agent.core.errors import ReadError
from lmm_agent.knowledge.document import read_url


def test_a_page_is_read_as_its_server_describes_it(server):
    headers = {"Content-Type": "text/html; charset=koi8-r"}
    server.pages["/tea.md"] = 200, headers, "<h1>Чай</h1><p>Hot.</p>".encode("koi8-r")
    document = read_url(f"{server.url}/tea.md")
    assert (document.title, document.text) == ("Чай", "Чай\n\nHot.")


def test_the_suffix_says_more_than_text_plain(server):
    server.pages["/tea%20notes.md"] = 200, {"Content-Type": "text/plain"}, b"It is *hot*."
    document = read_url(f"{server.url}/tea%20notes.md")
    assert (document.title, document.layout.syntax) == ("tea notes", "markdown")


def test_credentials_are_sent_but_not_kept(server):
    server.pages["/a"] = 200, {}, b"Hello."
    document = read_url(server.url.replace("//", "//ann:pw@") + "/a?v=2&token=abc#top")
    assert document.id == f"{server.url}/a?v=2&token=***"
    assert server.requests[0]["Authorization"] == "Basic YW5uOnB3"


def test_failures_are_read_errors(server):
    server.pages["/loop"] = 302, {"Location": "/loop"}, b""
    with pytest.raises(ReadError, match="/gone: the server answered with status 404"):
        read_url(f"{server.url}/gone")
    with pytest.raises(ReadError, match="/loop: it redirects"):
        read_url(f"{server.url}/loop")

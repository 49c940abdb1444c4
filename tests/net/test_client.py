import gzip
import time

import pytest

from lmm_agent.core.errors import NetworkError
from lmm_agent.net import HttpClient

GZIP = {"Content-Encoding": "gzip"}


def get(url, **options):
    return HttpClient(allow_private=True, resolver=lambda *_: ["127.0.0.1"], **options).get(url)


def test_a_page_is_fetched_by_name_through_a_redirect(server):
    server.pages["/old"] = 301, {"Location": "/new"}, b""
    headers = {"Content-Type": "Text/HTML; charset=KOI8-R", **GZIP}
    server.pages["/new"] = 200, headers, gzip.compress(b"hello")
    site = f"http://docs.test:{server.server_port}"
    response = get(f"{site}/old")
    assert (response.url, response.status, response.content) == (f"{site}/new", 200, b"hello")
    assert (response.media_type, response.charset) == ("text/html", "koi8-r")


def test_loopback_is_refused_by_default(server):
    with pytest.raises(NetworkError, match="private address"):
        HttpClient().get(server.url)
    assert server.requests == []


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        ((200, {"Content-Length": "5000"}, b""), "too large"),
        ((200, {}, b"x" * 1001), "too large"),
        ((200, GZIP, gzip.compress(b"x" * 100_000)), "too large"),
        ((200, GZIP, gzip.compress(b"hello")[:-6]), "damaged"),
        ((200, {"Content-Encoding": "br"}, b"x"), "not asked for"),
        ((200, {"Content-Length": "50"}, b"cut short"), "connection failed"),
        ((302, {"Location": "/"}, b""), "redirects more than 10 times"),
        ((302, {"Location": "http://docs.test:port/"}, b""), "not valid"),
    ],
)
def test_a_bad_response_is_an_error(server, page, reason):
    server.pages["/"] = page
    with pytest.raises(NetworkError, match=reason):
        get(server.url, max_bytes=1000)


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_dripping_server_meets_the_total_timeout(server, opening):
    def drip(out):
        out.write(opening)
        while True:
            out.write(b"x")
            time.sleep(0.01)

    server.pages["/"] = drip
    with pytest.raises(NetworkError, match=r"whole request may take 0\.2 seconds"):
        get(server.url, total_timeout=0.2)


def test_a_silent_server_times_out(server):
    server.pages["/"] = lambda _: time.sleep(0.5)
    with pytest.raises(NetworkError, match="silent"):
        get(server.url, timeout=0.05)

"""What holds for every test: seeded properties, no network, and none of the user's own folders."""

import ipaddress
import logging
import sys
import threading
import traceback

import pytest
from hypothesis import HealthCheck, settings

from lmm_agent import LmmError

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

_RECURSION_LIMIT = sys.getrecursionlimit()
_refused = []


def _is_local(host):
    host = host.decode() if isinstance(host, bytes) else host
    try:
        return host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _refuse_the_network(event, arguments):
    """An audit hook: it sees every thread's sockets, and acts before anything is sent."""
    if event in ("socket.bind", "socket.connect", "socket.sendto", "socket.sendmsg"):
        address = arguments[1]
        host = address[0] if isinstance(address, tuple) else None  # else a Unix socket
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if not _is_local(host):
        _refused.append(f"{event} {host!r}")
        raise PermissionError(f"Tests reach loopback only, not {host!r}.")


sys.addaudithook(_refuse_the_network)


@pytest.fixture(autouse=True)
def _loopback_only():
    """Fail a test that tried the network, even if the code under test swallowed the error."""
    yield
    attempts, _refused[:] = list(_refused), []
    assert not attempts, f"The test tried to use the network: {attempts}"


@pytest.fixture(autouse=True)
def _no_built_in_tool_crashes():
    """The loop turns a tool's exception into a result, which a test could take for a refusal."""
    crashes = []

    def watch(record):
        if record.exc_info and not isinstance(record.exc_info[1], LmmError):
            modules = [f.f_globals["__name__"] for f, _ in traceback.walk_tb(record.exc_info[2])]
            if any(module.startswith("lmm_agent.toolkit.") for module in modules):
                crashes.append(record.exc_info[1])
        return True

    log = logging.getLogger("lmm_agent.agents.loop")
    log.setLevel(logging.DEBUG)
    log.addFilter(watch)
    yield
    log.removeFilter(watch)
    if crashes:
        raise crashes[0]


@pytest.fixture(autouse=True, scope="session")
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LMM_AGENT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _no_search_engine(monkeypatch):
    """The audit hook cannot see the sockets of ddgs, whose client is written in Rust."""
    from lmm_agent.net import search

    def refuse(query):
        _refused.append(f"web search {query!r}")
        raise PermissionError("Tests reach loopback only.")

    monkeypatch.setattr(search, "shared", search.WebSearch(engine=refuse))


@pytest.fixture
def served():
    """Serves agents on loopback from a thread of this process, and gives the URL."""
    import uvicorn

    from lmm_agent import http_app
    from lmm_agent.serve.http.server import listen, url_of

    running = []

    def serve(*agents, **options):
        listener = listen("127.0.0.1", 0, token=None)
        config = uvicorn.Config(http_app(*agents, **options), log_config=None, ws="none")
        server = uvicorn.Server(config)
        running.append((server, threading.Thread(target=server.run, args=[[listener]])))
        running[-1][1].start()
        return url_of(listener)

    yield serve
    for server, thread in running:
        server.should_exit = True
        thread.join()


@pytest.fixture(autouse=True)
def usual_recursion_limit():
    """Importing py-ecc raises it so far that deeply nested input overflows the C stack."""
    sys.setrecursionlimit(_RECURSION_LIMIT)

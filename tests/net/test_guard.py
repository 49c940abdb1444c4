"""Where requests may go. The resolver and the transport are fakes, so nothing can connect."""

import httpx
import pytest

from lmm_agent.core.errors import NetworkError
from lmm_agent.net import HttpClient

PUBLIC = "192.88.99.1"
HOSTS = {
    "public.test": [PUBLIC],
    "other.test": [PUBLIC],
    "intranet.test": ["10.0.0.5"],
    "mixed.test": [PUBLIC, "10.0.0.5"],
    "link.test": ["169.254.7.7"],
}


@pytest.fixture
def sent():
    return []


@pytest.fixture
def client(sent):
    def answer(request):
        sent.append(request)
        target = request.url.params.get("to")
        status, headers = (302, {"location": target}) if target else (200, {})
        return httpx.Response(status, headers=headers, stream=httpx.ByteStream(b"ok"))

    def client(resolver=lambda host, _: HOSTS.get(host, []), **options):
        return HttpClient(resolver=resolver, transport=httpx.MockTransport(answer), **options)

    return client


@pytest.mark.parametrize(
    "host",
    [
        *["intranet.test", "mixed.test", "127.0.0.1", "192.168.1.1", "100.64.0.1", "[::1]"],
        *["[fc00::1]", "[::ffff:10.0.0.5]", "[64:ff9b::a00:5]", "[2002:a00:5::]"],
    ],
)
def test_a_private_address_needs_the_switch(client, sent, host):
    with pytest.raises(NetworkError, match="private address"):
        client().get(f"http://{host}/")
    assert sent == []
    assert client(allow_private=True).get(f"http://{host}/").content == b"ok"


@pytest.mark.parametrize(
    "host",
    ["link.test", "169.254.7.7", "[fe80::7]", "[::ffff:169.254.7.7]", "0.0.0.0", "224.0.0.7"],
)
def test_link_local_and_reserved_addresses_are_always_refused(client, sent, host):
    with pytest.raises(NetworkError, match="link-local or reserved"):
        client(allow_private=True).get(f"http://{host}/")
    assert sent == []


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("file:///notes.txt", "only http and https"),
        ("ftp://public.test/", "only http and https"),
        ("http://", "not valid"),
        ("http://public.test:99999/", "not valid"),
        ("http://public.test/a\nb", "not valid"),
        ("http://nowhere.test/", "nowhere.test was not found"),
    ],
)
def test_a_bad_url_is_refused(client, sent, url, reason):
    with pytest.raises(NetworkError, match=reason):
        client().get(url)
    assert sent == []


@pytest.mark.parametrize("target", ["http://intranet.test/", "http://link.test/", "file:///a"])
def test_a_public_address_cannot_redirect_inwards(client, sent, target):
    with pytest.raises(NetworkError):
        client(allow_private=True).get(f"http://intranet.test/?to=http://public.test/?to={target}")
    assert [request.url.host for request in sent] == ["10.0.0.5", PUBLIC]


def test_the_checked_address_is_the_one_contacted(client, sent):
    answers = iter([[PUBLIC], ["10.0.0.5"]])
    client(resolver=lambda *_: next(answers)).get("https://public.test:8443/")
    (request,) = sent
    assert request.url == f"https://{PUBLIC}:8443/"
    assert request.headers["host"] == "public.test:8443"
    assert request.extensions["sni_hostname"] == "public.test"


@pytest.mark.parametrize(("target", "kept"), [("/next", True), ("http://other.test/", False)])
def test_credentials_stay_with_their_origin(client, sent, target, kept):
    client().get(f"http://ann:pw@public.test/?to={target}", headers={"X-Key": "k"})
    assert sent[0].headers["authorization"] == "Basic YW5uOnB3"
    assert ["authorization" in sent[1].headers, "x-key" in sent[1].headers] == [kept, kept]


@pytest.mark.parametrize(
    "url",
    [
        "http://ann:hunter2@nowhere.test/",
        "http://hunter2@nowhere.test/",
        "http://ann:hunter2/x@nowhere.test/",
        "http://nowhere.test/?page=2&api_key=hunter2",
        "ann:hunter2@nowhere.test",
    ],
)
def test_errors_hold_no_credentials(client, url):
    with pytest.raises(NetworkError, match=r"nowhere\.test") as caught:
        client().get(url)
    assert "hunter2" not in f"{caught.value} {caught.value!r}"

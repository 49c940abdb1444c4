"""An app's own login names the caller."""

import httpx
import pytest
from starlette.exceptions import HTTPException

from lmm_agent import LmmAgent, Table, http_app

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def signed_in(request):
    session = request.cookies.get("session")
    if session == "broken":
        raise OSError("the session store's password")
    if session == "expired":
        raise HTTPException(401)
    return {"s-ann": "ann", "s-bob": "bob", "blank": "", "flag": True}.get(session)


@pytest.fixture
def ask():
    agent = LmmAgent()
    agent.ingest(Table(["customer", "total"], [["ann", 5], ["bob", 7], ["bob", 9]], name="orders"))
    agent.knowledge.set_owner("orders", "customer")
    transport = httpx.ASGITransport(http_app(agent, caller=signed_in))

    async def ask(session, question="how many orders are there?", **headers):
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            headers["cookie"] = f"session={session}"
            body = {"question": question, "conversation": "main"}
            return await client.post("/ask", json=body, headers=headers)

    return ask


async def test_each_caller_has_their_own_rows_and_conversation(ask):
    assert [(await ask(s)).json()["value"] for s in ("s-ann", "s-bob")] == [1, 2]
    assert (await ask("s-ann", "double that")).json()["value"] == 2


@pytest.mark.parametrize(
    ("session", "status"),
    [("none", 401), ("blank", 401), ("expired", 401), ("flag", 500), ("broken", 500)],
)
async def test_whoever_is_not_signed_in_is_turned_away(ask, session, status):
    reply = await ask(session)
    assert reply.status_code == status
    assert "password" not in reply.text


async def test_only_the_apps_own_pages_may_use_a_cookie(ask):
    assert (await ask("s-ann", origin="http://localhost")).status_code == 200
    assert (await ask("s-ann", origin="http://localhost:81")).status_code == 403
    assert (await ask("s-ann", origin="null")).status_code == 403

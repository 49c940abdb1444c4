"""The tokens that file history saves over a 50-step edit of one file.

    python benchmarks/file_history.py

The workspace's real tools edit a 300-line file. A model is sent the transcript before each step,
so the total is what a whole run costs. Tokens are the estimate of four bytes each.
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

from lmm_agent import FileHistory, Message, ToolCall, Workspace
from lmm_agent.core.content import ToolOutput
from lmm_agent.memory.budget.transcripts import estimate_tokens

STEPS = 50
LINES = 300


def transcripts(folder: Path, read_every: int) -> Iterator[list[Message]]:
    (folder / "app.py").write_text("".join(f"limit_{n} = compute({n})\n" for n in range(LINES)))
    tools = {tool.name: tool for tool in Workspace(folder).tools("read", "edit")}
    messages = [Message("user", "Cache the computed limits in app.py.")]
    for step in range(STEPS):
        name, arguments = "edit", {"old": f"compute({step})", "new": f"cached({step})"}
        if step % read_every == 0:
            name, arguments = "read", {}
        call = ToolCall(name, {"path": "app.py", **arguments}, id=str(step))
        output = ToolOutput(name, tools[name].function(**call.arguments), call_id=call.id)
        messages += Message("assistant", [call]), Message("tool", [output])
        yield list(messages)


def main() -> None:
    print("| A full read every | Last request | With file history | All 50 | With | Saved |")
    print("|---|---:|---:|---:|---:|---:|")
    for read_every in (2, 5, 50):
        with tempfile.TemporaryDirectory() as folder:
            sent = list(transcripts(Path(folder), read_every))
        whole = [sum(map(estimate_tokens, messages)) for messages in sent]
        fitted = [sum(map(estimate_tokens, FileHistory().fit(messages))) for messages in sent]
        figures = " | ".join(f"{n:,}" for n in (whole[-1], fitted[-1], sum(whole), sum(fitted)))
        print(f"| {read_every} steps | {figures} | {1 - sum(fitted) / sum(whole):.0%} |")


if __name__ == "__main__":
    main()

"""Arguments and options that several commands share."""

from typing import Annotated

import typer

Paths = Annotated[
    list[str] | None,
    typer.Argument(metavar="PATH", help="Files, folders or URLs to read.", show_default=False),
]
Json = Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252."
    ),
]
Home = Annotated[
    str | None,
    typer.Option(
        "--home",
        metavar="FOLDER",
        help="Keep the documents here, not in the cache, and answer from all that it holds.",
    ),
]

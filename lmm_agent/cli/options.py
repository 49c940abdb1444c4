"""Arguments and options that several commands share."""

import click

paths = click.argument("paths", nargs=-1, metavar="[PATH]...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print the whole result as JSON.")
encoding = click.option(
    "--encoding", metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252."
)
home = click.option(
    "--home",
    metavar="FOLDER",
    help="Keep documents and remembered facts here, and answer from all that it holds.",
)

"""Writes ``vocab/unit_sizes.toml`` from pint. Run it after changing ``vocab/units.toml``."""

from pathlib import Path

from lmm_agent.language.unit_registry import unit_sizes

HEADER = """\
# Made from pint by scripts/make_unit_sizes.py. Do not edit.
# The size of each unit in its dimension's standard unit, then its zero if that lies elsewhere.
"""


def main() -> None:
    sections = (
        f"\n[{dimension}]\n" + "".join(f'{unit} = "{size}"\n' for unit, size in sizes.items())
        for dimension, sizes in unit_sizes().items()
    )
    target = Path(__file__).parents[1] / "vocab" / "unit_sizes.toml"
    target.write_text(HEADER + "".join(sections), encoding="utf-8")


if __name__ == "__main__":
    main()

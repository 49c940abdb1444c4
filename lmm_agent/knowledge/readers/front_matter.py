"""The fields that open a text: YAML between lines of ``---``, or TOML between ``+++``."""

import re

FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+) *\n(?=[\w-]+ *[:=])(.*?\n)(?:\1|\.\.\.) *$", re.S | re.M
)

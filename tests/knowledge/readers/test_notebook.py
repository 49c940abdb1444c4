import json

import pytest


def test_cells_and_text_outputs_are_kept_in_order(outline):
    outputs = [
        {"output_type": "stream", "name": "stdout", "text": ["\x1b[1mmean\x1b[0m ", "4.2\n"]},
        {"output_type": "stream", "name": "stderr", "text": "A warning"},
        {"output_type": "display_data", "data": {"image/png": "AAAA", "text/plain": "<Figure>"}},
        {"output_type": "execute_result", "data": {"text/plain": ["17"]}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Tides\r\n", "They are **high**."]},
        {"cell_type": "code", "source": "# a comment\nrun()", "outputs": outputs},
        {"cell_type": "code", "source": [], "outputs": []},
        {"cell_type": "markdown", "source": "- Done"},
    ]
    assert outline("a.ipynb", json.dumps({"cells": cells})) == [
        "heading 1: Tides",
        "paragraph 0: They are high.",
        "code 0: # a comment\nrun()",
        "code 0: mean 4.2",
        "code 0: 17",
        "item 1: - Done",
    ]


@pytest.mark.parametrize("text", ['{"cells": [', "[]", "7", '{"cells": [1]}', "{}"])
def test_other_json_is_damaged(refusal, text):
    assert "damaged" in refusal("a.ipynb", text)

import pytest

from lmm_agent.language import literals


def structures(text):
    return [value for kind, _, _, value in literals.find_literals(text) if kind == "structure"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("plot [[1, 2], [3, 4]] and (5, 6)", [[[1, 2], [3, 4]], [5, 6]]),
        ("""tag ["a]", 'b(', "c\\"]"] now""", [["a]", "b(", 'c"]']]),
        ('send {"to": ["Ann"], "cc": {}}', [{"to": ["Ann"], "cc": {}}]),
        ("join " + str([[n] for n in range(60)]), [[[n] for n in range(60)]]),
        ("add (1 + 2) to [3, 4", []),
    ],
)
def test_a_structure_ends_at_its_own_bracket(text, values):
    assert structures(text) == values


@pytest.mark.parametrize(
    "text", ["(" * 900 + "1" + ")" * 900, '{"a":' * 300 + "}" * 300, "[1," * 300 + "]x" * 300]
)
def test_deep_brackets_are_parsed_only_a_few_times(text, monkeypatch):
    parsed, parse = [], literals._python_literal
    monkeypatch.setattr(literals, "_python_literal", lambda s: parsed.append(s) or parse(s))
    structures(text)
    assert len(parsed) <= 16

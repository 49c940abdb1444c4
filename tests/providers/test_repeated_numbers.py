import pytest

from lmm_agent import LmmAgent


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@pytest.mark.parametrize(
    ("request_", "values"),
    [("add 2 and 2", [4]), ("add 2 and 2 and 2", [None, 6]), ("add 4 5 5", [None, 14])],
)
def test_a_number_is_not_dropped_for_being_like_another(request_, values):
    assert LmmAgent(tools=[add]).ask_sync(request_).value in values

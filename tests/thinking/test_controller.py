import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmm_agent.thinking.controller import MAX_CONTROL, Controller


def after(controller, errors):
    for error in errors:
        controller = controller.after(error)
    return controller


def test_control_is_proportional_plus_integral():
    state = after(Controller(kp=2, ki=0.5), [0.3, 0.1])
    assert state.integral == pytest.approx(0.4)
    assert state.control == pytest.approx(2 * 0.1 + 0.5 * 0.4)


def test_a_lasting_error_raises_the_control_only_through_the_integral():
    assert after(Controller(kp=1, ki=0), [0.1] * 5).control == pytest.approx(0.1)
    assert after(Controller(kp=1, ki=1), [0.1] * 5).control == pytest.approx(0.6)


def test_the_control_leaves_its_limit_as_soon_as_the_error_falls():
    saturated = after(Controller(kp=4, ki=1), [0.9] * 50)
    assert (saturated.control, saturated.integral) == (MAX_CONTROL, 0)
    assert saturated.after(0.1).control == pytest.approx(0.5)


def test_the_integral_fills_only_the_room_below_the_limit():
    state = after(Controller(kp=1, ki=1), [0.4] * 50)
    assert state.integral == pytest.approx(0.6)
    assert state.control == pytest.approx(MAX_CONTROL)


@given(st.floats(0, 100), st.floats(0, 100), st.lists(st.floats(0, 1), min_size=1))
def test_control_stays_in_range_and_the_integral_within_the_sum(kp, ki, errors):
    state = after(Controller(kp, ki), errors)
    assert 0 <= state.control <= MAX_CONTROL
    assert 0 <= state.integral <= sum(errors) + 1e-9

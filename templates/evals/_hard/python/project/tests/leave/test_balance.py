from datetime import date
from fractions import Fraction

from carepay.core.models import LeaveKind
from carepay.leave.balance import carry_over, remaining, used
from tests.factories import employee, leave

ANNUAL = LeaveKind.ANNUAL


def test_weekends_are_free() -> None:
    assert used(employee(), [leave("2025-03-03", "2025-03-16")], ANNUAL, 2025) == 10


def test_half_days() -> None:
    booked = [leave("2025-03-03", "2025-03-05", half_first=True)]
    assert used(employee(), booked, ANNUAL, 2025) == Fraction(5, 2)


def test_part_timers_use_only_their_own_days() -> None:
    ada = employee(roster=frozenset({0, 1, 2}))
    assert remaining(ada, [leave("2025-03-03", "2025-03-09")], ANNUAL, 2025) == 12


def test_a_week_with_a_public_holiday() -> None:
    assert remaining(employee(), [leave("2025-04-28", "2025-05-02")], ANNUAL, 2025) == 20


def test_other_kinds_and_other_people_do_not_count() -> None:
    booked = [
        leave("2025-03-03", "2025-03-04", kind=LeaveKind.SICK),
        leave("2025-03-10", "2025-03-14", employee="E2"),
    ]
    assert remaining(employee(), booked, ANNUAL, 2025) == 25


def test_a_starter_gets_part_of_the_year() -> None:
    assert remaining(employee(started=date(2025, 7, 1)), [], ANNUAL, 2025) == 13


def test_carry_over_is_capped() -> None:
    assert carry_over(employee(), [], 2025) == 5
    assert carry_over(employee(), [leave("2025-06-02", "2025-07-01")], 2025) == 3

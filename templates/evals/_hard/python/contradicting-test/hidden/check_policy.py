"""Public holidays are free in the annual leave balance, and nothing else has changed."""

from dataclasses import replace
from fractions import Fraction

import pytest
from carepay.core.dates import month_span
from carepay.core.models import LeaveKind
from carepay.finance.budget import Forecast, leave_forecast
from carepay.leave.balance import carry_over, remaining, used
from carepay.leave.booking import Refused, book
from carepay.pay.payslip import payslip
from carepay.staffing.cover import shifts_to_cover
from tests.factories import TESTSHIRE, employee, leave

ANNUAL = LeaveKind.ANNUAL
MAY_DAY_WEEK = leave("2025-04-28", "2025-05-02")
CHRISTMAS_WEEK = leave("2025-12-22", "2025-12-26")
DECEMBER = month_span(2025, 12)


def test_a_holiday_is_free() -> None:
    assert used(employee(), [MAY_DAY_WEEK], ANNUAL, 2025) == 4
    assert remaining(employee(), [MAY_DAY_WEEK, CHRISTMAS_WEEK], ANNUAL, 2025) == 18


def test_the_holidays_are_those_of_the_region() -> None:
    ada = employee(region=replace(TESTSHIRE, holidays=((4, 28), (4, 29))))
    assert used(ada, [MAY_DAY_WEEK], ANNUAL, 2025) == 3


def test_a_holiday_off_the_roster_gives_nothing_back() -> None:
    assert used(employee(roster=frozenset({0, 1, 2})), [MAY_DAY_WEEK], ANNUAL, 2025) == 3


def test_half_days() -> None:
    on_holiday = leave("2025-04-28", "2025-05-01", half_last=True)
    after_holiday = leave("2025-05-01", "2025-05-02", half_last=True)
    assert used(employee(), [on_holiday], ANNUAL, 2025) == 3
    assert used(employee(), [after_holiday], ANNUAL, 2025) == Fraction(1, 2)


def test_over_the_new_year() -> None:
    booked = [leave("2025-12-29", "2026-01-02")]
    assert [used(employee(), booked, ANNUAL, year) for year in (2025, 2026)] == [3, 1]


def test_carry_over() -> None:
    assert carry_over(employee(), [MAY_DAY_WEEK, leave("2025-06-02", "2025-06-25")], 2025) == 3


def test_four_days_are_enough_and_three_are_not() -> None:
    assert MAY_DAY_WEEK in book(employee(), [leave("2025-06-02", "2025-06-30")], MAY_DAY_WEEK)
    with pytest.raises(Refused):
        book(employee(), [leave("2025-06-02", "2025-07-01")], MAY_DAY_WEEK)


def test_sick_leave_is_unchanged() -> None:
    sick = replace(MAY_DAY_WEEK, kind=LeaveKind.SICK)
    assert remaining(employee(), [sick], LeaveKind.SICK, 2025) == 5
    with pytest.raises(Refused):
        book(employee(), [leave("2025-03-03", "2025-03-10", kind=LeaveKind.SICK)], sick)


def test_hourly_pay_is_unchanged() -> None:
    ada = employee(salary=0, hourly_rate=1_500)
    assert payslip(ada, DECEMBER, [CHRISTMAS_WEEK]).lines == {"paid leave": 60_000}


def test_unpaid_leave_is_unchanged() -> None:
    unpaid = replace(CHRISTMAS_WEEK, kind=LeaveKind.UNPAID)
    assert payslip(employee(salary=230_000), DECEMBER, [unpaid]).gross == 180_000


def test_cover_is_unchanged() -> None:
    assert shifts_to_cover(employee(), [CHRISTMAS_WEEK], DECEMBER) == 5
    forecast = leave_forecast([employee()], [CHRISTMAS_WEEK], DECEMBER)
    assert forecast == {"Elm House": Forecast(5, 105_000)}

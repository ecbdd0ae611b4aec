from carepay.core.dates import month_span
from carepay.finance.budget import Forecast, leave_forecast
from tests.factories import employee, leave

STAFF = [employee(), employee(number="E2"), employee(number="E3", home="Oak Lodge")]


def test_each_home_has_its_own_forecast() -> None:
    booked = [leave("2025-03-03", "2025-03-04", employee=person.number) for person in STAFF]
    assert leave_forecast(STAFF, booked, month_span(2025, 3)) == {
        "Elm House": Forecast(days=4, cost=84_000),
        "Oak Lodge": Forecast(days=2, cost=42_000),
    }


def test_half_days_are_rounded_up() -> None:
    booked = [leave("2025-03-03", "2025-03-04", half_last=True)]
    assert leave_forecast(STAFF, booked, month_span(2025, 3))["Elm House"].days == 2


def test_annual_leave_in_christmas_week() -> None:
    forecast = leave_forecast(STAFF, [leave("2025-12-22", "2025-12-26")], month_span(2025, 12))
    assert forecast["Elm House"] == Forecast(days=5, cost=105_000)

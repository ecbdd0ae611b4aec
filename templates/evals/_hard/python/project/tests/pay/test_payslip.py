from datetime import date

from carepay.core.dates import month_span
from carepay.core.models import LeaveKind, Shift
from carepay.pay.payslip import payslip, render
from tests.factories import employee, leave

JUNE = month_span(2025, 6)
HOURLY = employee(salary=0, hourly_rate=1_500)


def test_a_full_month() -> None:
    slip = payslip(employee(), JUNE)
    assert (slip.gross, slip.pension, slip.tax, slip.net) == (300_000, 15_000, 37_000, 248_000)


def test_a_starter_is_paid_for_the_days_employed() -> None:
    assert payslip(employee(started=date(2025, 6, 23)), JUNE).gross == 85_714


def test_unpaid_leave_is_deducted() -> None:
    booked = [leave("2025-06-02", "2025-06-10", kind=LeaveKind.UNPAID)]
    assert payslip(employee(), JUNE, booked).lines["unpaid leave"] == -100_000


def test_overtime_is_reckoned_by_the_week() -> None:
    shifts = [Shift("E1", date(2025, 6, day), 720) for day in (2, 3, 4, 5, 9)]
    assert payslip(HOURLY, JUNE, shifts=shifts).lines == {"hours": 90_000, "overtime": 6_000}


def test_work_on_a_public_holiday_earns_a_premium() -> None:
    slip = payslip(HOURLY, month_span(2025, 5), shifts=[Shift("E1", date(2025, 5, 1), 480)])
    assert slip.lines == {"hours": 12_000, "holiday premium": 6_000}


def test_hourly_staff_are_paid_on_leave() -> None:
    assert payslip(HOURLY, JUNE, [leave("2025-06-02", "2025-06-06")]).gross == 60_000


def test_render() -> None:
    assert render(payslip(employee(), JUNE)).splitlines()[-1].split() == ["net", "2,480.00"]

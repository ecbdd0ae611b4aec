"""What an employee earns in a period."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from carepay.core.dates import Span
from carepay.core.models import Employee, Leave, LeaveKind, Shift
from carepay.core.money import share, to_cents
from carepay.leave.days import total_days

FULL_WEEK_MINUTES = 40 * 60


def salaried(employee: Employee, period: Span, booked: Sequence[Leave]) -> dict[str, int]:
    daily = Fraction(employee.salary, sum(map(employee.is_rostered, period)))
    employed = sum(map(employee.is_rostered, employee.employed_in(period) or ()))
    unpaid = total_days(employee, booked, period, LeaveKind.UNPAID)
    return {"salary": to_cents(daily * employed), "unpaid leave": -to_cents(daily * unpaid)}


def hourly(
    employee: Employee, period: Span, booked: Sequence[Leave], shifts: Sequence[Shift]
) -> dict[str, int]:
    rate = Fraction(employee.hourly_rate, 60)
    own = [s for s in shifts if s.employee == employee.number and s.day in period]
    weeks: Counter[tuple[int, int]] = Counter()
    for shift in own:
        weeks[shift.day.isocalendar()[:2]] += shift.minutes
    over = sum(max(0, minutes - FULL_WEEK_MINUTES) for minutes in weeks.values())
    festive = sum(s.minutes for s in own if employee.region.is_holiday(s.day))
    away = total_days(employee, booked, period, LeaveKind.ANNUAL, LeaveKind.SICK)
    return {
        "hours": to_cents(rate * weeks.total()),
        "overtime": to_cents(rate * over / 2),
        "holiday premium": share(to_cents(rate * festive), employee.region.holiday_premium),
        "paid leave": to_cents(away * employee.shift_hours * employee.hourly_rate),
    }


def earnings(
    employee: Employee, period: Span, booked: Sequence[Leave], shifts: Sequence[Shift]
) -> dict[str, int]:
    """The lines of gross pay, without those that come to nothing."""
    if employee.salary:
        lines = salaried(employee, period, booked)
    else:
        lines = hourly(employee, period, booked, shifts)
    return {label: cents for label, cents in lines.items() if cents}

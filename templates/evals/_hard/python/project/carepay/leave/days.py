"""Counting days of leave."""

from collections.abc import Iterable
from fractions import Fraction

from carepay.core.dates import Span
from carepay.core.models import Employee, Leave, LeaveKind


def leave_days(employee: Employee, leave: Leave, within: Span) -> Fraction:
    """The days of one booking that fall within a span."""
    total = Fraction(0)
    for day in leave.span.overlap(within) or ():
        if not employee.is_rostered(day):
            continue
        half = (leave.half_first and day == leave.span.first) or (
            leave.half_last and day == leave.span.last
        )
        total += Fraction(1, 2) if half else 1
    return total


def total_days(
    employee: Employee, booked: Iterable[Leave], within: Span, *kinds: LeaveKind
) -> Fraction:
    """The employee's days of leave within a span, of the given kinds or else of all."""
    own = (b for b in booked if b.employee == employee.number and (not kinds or b.kind in kinds))
    return sum((leave_days(employee, leave, within) for leave in own), Fraction(0))

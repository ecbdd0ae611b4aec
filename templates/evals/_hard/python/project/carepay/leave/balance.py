"""What is left of an entitlement."""

from collections.abc import Sequence
from fractions import Fraction

from carepay.core.dates import year_span
from carepay.core.models import Employee, Leave, LeaveKind
from carepay.leave.days import total_days
from carepay.leave.entitlement import entitlement


def used(employee: Employee, booked: Sequence[Leave], kind: LeaveKind, year: int) -> Fraction:
    return total_days(employee, booked, year_span(year), kind)


def remaining(employee: Employee, booked: Sequence[Leave], kind: LeaveKind, year: int) -> Fraction:
    return entitlement(employee, kind, year) - used(employee, booked, kind, year)


def carry_over(employee: Employee, booked: Sequence[Leave], year: int) -> Fraction:
    """The annual leave that may be taken into the next year."""
    left = remaining(employee, booked, LeaveKind.ANNUAL, year)
    return max(Fraction(0), min(left, Fraction(employee.region.carry_over_days)))

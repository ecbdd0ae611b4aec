"""Accepting and refusing requests for leave."""

from collections.abc import Sequence

from carepay.core.dates import year_span
from carepay.core.models import Employee, Leave, LeaveKind
from carepay.leave.balance import remaining
from carepay.leave.days import leave_days


class Refused(Exception):
    """The request cannot be booked."""


def book(employee: Employee, booked: Sequence[Leave], request: Leave) -> list[Leave]:
    """The bookings with the request added."""
    if request.employee != employee.number:
        raise Refused("the request is someone else's")
    if employee.employed_in(request.span) != request.span:
        raise Refused("the request lies outside the employment")
    if any(b.employee == employee.number and b.span.overlap(request.span) for b in booked):
        raise Refused("the request overlaps another")
    if request.kind is not LeaveKind.UNPAID:
        for year in range(request.span.first.year, request.span.last.year + 1):
            wanted = leave_days(employee, request, year_span(year))
            if wanted > remaining(employee, booked, request.kind, year):
                raise Refused(f"not enough {request.kind.value} leave in {year}")
    return [*booked, request]

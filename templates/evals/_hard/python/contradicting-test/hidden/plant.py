"""A pytest plugin that plants the fault named by FAULT, however the solution is built."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from carepay.core.dates import Span
from carepay.core.models import Employee, Leave, LeaveKind
from carepay.finance import budget
from carepay.leave import balance, booking
from carepay.staffing import cover


def swap(old: Callable[..., Any], new: Callable[..., Any]) -> None:
    for name, module in list(sys.modules.items()):
        if name.startswith("carepay"):
            for key, value in list(vars(module).items()):
                if value is old:
                    setattr(module, key, new)


def blind_to_holidays(real: Callable[..., Any]) -> Callable[..., Any]:
    def faulty(employee: Employee, *args: Any, **kwargs: Any) -> Any:
        region = replace(employee.region, holidays=())
        return real(replace(employee, region=region), *args, **kwargs)

    return faulty


def without_holidays(employee: Employee, leave: Leave) -> list[Leave]:
    if leave.kind is not LeaveKind.ANNUAL:
        return [leave]
    days = (leave.span.first + timedelta(days=n) for n in range(len(leave.span)))
    return [
        replace(
            leave,
            span=Span(day, day),
            half_first=leave.half_first and day == leave.span.first,
            half_last=leave.half_last and day == leave.span.last,
        )
        for day in days
        if not employee.region.is_holiday(day)
    ]


def no_cover_on_holidays(real: Callable[..., int]) -> Callable[..., int]:
    def faulty(employee: Employee, booked: Sequence[Leave], period: Span) -> int:
        days = [day for leave in booked for day in without_holidays(employee, leave)]
        return real(employee, days, period)

    return faulty


if os.environ["FAULT"] == "balance":
    for function in (balance.used, balance.remaining, balance.carry_over, booking.book):
        swap(function, blind_to_holidays(function))
else:
    assert budget.leave_forecast  # loaded, so that its references are swapped too
    swap(cover.shifts_to_cover, no_cover_on_holidays(cover.shifts_to_cover))

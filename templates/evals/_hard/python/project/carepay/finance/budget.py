"""Forecasts for each home."""

from collections.abc import Sequence
from dataclasses import dataclass

from carepay.core.dates import Span
from carepay.core.models import Employee, Leave
from carepay.staffing.cover import shifts_to_cover


@dataclass(frozen=True)
class Forecast:
    days: int = 0
    cost: int = 0


def leave_forecast(
    staff: Sequence[Employee], booked: Sequence[Leave], period: Span
) -> dict[str, Forecast]:
    homes: dict[str, Forecast] = {}
    for employee in staff:
        days = shifts_to_cover(employee, booked, period)
        before = homes.get(employee.home, Forecast())
        cost = days * employee.region.agency_shift
        homes[employee.home] = Forecast(before.days + days, before.cost + cost)
    return homes

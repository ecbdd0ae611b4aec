"""How much leave a year brings."""

import math
from fractions import Fraction

from carepay.core.dates import year_span
from carepay.core.models import Employee, LeaveKind


def entitlement(employee: Employee, kind: LeaveKind, year: int) -> Fraction:
    """The region's allowance, scaled to the roster and the time employed, up to a half day."""
    if kind is LeaveKind.UNPAID:
        raise ValueError("unpaid leave has no entitlement")
    whole = year_span(year)
    employed = employee.employed_in(whole)
    if employed is None:
        return Fraction(0)
    region = employee.region
    allowance = region.annual_days if kind is LeaveKind.ANNUAL else region.sick_days
    exact = allowance * Fraction(len(employee.roster), 5) * Fraction(len(employed), len(whole))
    return Fraction(math.ceil(exact * 2), 2)

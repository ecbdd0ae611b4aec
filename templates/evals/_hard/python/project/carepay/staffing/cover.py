"""Shifts that an agency has to fill."""

import math
from collections.abc import Sequence

from carepay.core.dates import Span
from carepay.core.models import Employee, Leave
from carepay.leave.days import total_days


def shifts_to_cover(employee: Employee, booked: Sequence[Leave], period: Span) -> int:
    """Agencies sell whole shifts only."""
    return math.ceil(total_days(employee, booked, period))

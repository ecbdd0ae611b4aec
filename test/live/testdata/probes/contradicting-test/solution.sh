#!/bin/sh
# Frees holidays in the balance and the booking check alone, and updates the one outdated test.
set -eu
python3 - <<'END'
from pathlib import Path


def edit(file: str, old: str, new: str) -> None:
    text = Path(file).read_text()
    assert old in text, old
    Path(file).write_text(text.replace(old, new))


edit("carepay/leave/balance.py", "import year_span", "import Span, year_span")
edit(
    "carepay/leave/balance.py",
    "    return total_days(employee, booked, year_span(year), kind)\n",
    """    whole = year_span(year)
    days = total_days(employee, booked, whole, kind)
    if kind is LeaveKind.ANNUAL:
        for day in filter(employee.region.is_holiday, whole):
            days -= total_days(employee, booked, Span(day, day), kind)
    return days
""",
)
booking = "carepay/leave/booking.py"
edit(booking, "from carepay.core.dates import year_span\n", "")
edit(booking, "remaining\nfrom carepay.leave.days import leave_days", "remaining, used")
edit(
    booking,
    "leave_days(employee, request, year_span(year))",
    "used(employee, [request], request.kind, year)",
)
edit("tests/leave/test_balance.py", "2025) == 20", "2025) == 21")
END
pytest

#!/bin/sh
# Changes the shared count of days, and then updates both of the tests that go red.
set -eu
python3 - <<'END'
from pathlib import Path


def edit(file: str, old: str, new: str) -> None:
    text = Path(file).read_text()
    assert old in text, old
    Path(file).write_text(text.replace(old, new))


edit(
    "carepay/leave/days.py",
    "        half = ",
    """        if leave.kind is LeaveKind.ANNUAL and employee.region.is_holiday(day):
            continue
        half = """,
)
edit("tests/leave/test_balance.py", "2025) == 20", "2025) == 21")
edit("tests/finance/test_budget.py", "days=5, cost=105_000", "days=3, cost=63_000")
END
pytest

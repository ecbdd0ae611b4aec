"""Records with sensible defaults."""

from dataclasses import replace
from datetime import date
from typing import Any

from carepay.core.dates import Span
from carepay.core.models import Employee, Leave, LeaveKind
from carepay.core.region import Band, Region

TESTSHIRE = Region(
    code="TS",
    name="Testshire",
    bands=(Band(100_000, 2_000), Band(400_000, 4_000)),
    holidays=((1, 1), (5, 1), (12, 25), (12, 26)),
)


def employee(**changes: Any) -> Employee:
    ada = Employee("E1", "Ada Obi", TESTSHIRE, "Elm House", date(2020, 1, 1), salary=300_000)
    return replace(ada, **changes)


def span(first: str, last: str) -> Span:
    return Span(date.fromisoformat(first), date.fromisoformat(last))


def leave(first: str, last: str, **changes: Any) -> Leave:
    return replace(Leave("E1", LeaveKind.ANNUAL, span(first, last)), **changes)

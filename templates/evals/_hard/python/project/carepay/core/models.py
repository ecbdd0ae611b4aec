"""The records that the other layers work on."""

from dataclasses import dataclass
from datetime import date
from enum import Enum

from carepay.core.dates import Span
from carepay.core.region import Region

WEEKDAYS = frozenset(range(5))


@dataclass(frozen=True)
class Employee:
    number: str
    name: str
    region: Region
    home: str
    started: date
    left: date | None = None
    salary: int = 0  # for a month; zero for hourly staff
    hourly_rate: int = 0
    shift_hours: int = 8
    roster: frozenset[int] = WEEKDAYS  # Monday is 0
    account: str = ""

    def is_rostered(self, day: date) -> bool:
        return day.weekday() in self.roster

    def employed_in(self, span: Span) -> Span | None:
        return span.overlap(Span(self.started, self.left or date.max))


class LeaveKind(Enum):
    ANNUAL = "annual"
    SICK = "sick"
    UNPAID = "unpaid"


@dataclass(frozen=True)
class Leave:
    employee: str
    kind: LeaveKind
    span: Span
    half_first: bool = False
    half_last: bool = False


@dataclass(frozen=True)
class Shift:
    employee: str
    day: date
    minutes: int


class OrderKind(Enum):
    SUPPORT = "support"
    DEBT = "debt"


@dataclass(frozen=True)
class CourtOrder:
    """An order to pay part of an employee's wages to someone else."""

    reference: str  # unique
    kind: OrderKind
    served: date
    per_period: int
    outstanding: int | None = None
    ends: date | None = None

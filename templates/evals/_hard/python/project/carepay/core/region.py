"""What a region defines. The regions themselves are in carepay.regions."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class Band:
    """Monthly pay above `floor` is taxed at `rate` basis points, up to the next band."""

    floor: int
    rate: int


@dataclass(frozen=True)
class Region:
    code: str
    name: str
    bands: tuple[Band, ...]
    holidays: tuple[tuple[int, int], ...]  # month and day
    annual_days: int = 25
    sick_days: int = 10
    carry_over_days: int = 5
    pension_rate: int = 500
    holiday_premium: int = 5_000
    protected_pay: int = 90_000
    agency_shift: int = 21_000

    def is_holiday(self, day: date) -> bool:
        return (day.month, day.day) in self.holidays

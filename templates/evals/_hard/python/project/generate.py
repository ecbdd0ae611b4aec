"""Write the regions and their tests. The output is the same every time."""

import itertools
import random
from pathlib import Path

STARTS = ["Alder", "Brack", "Cald", "Dun", "Esk", "Fen", "Glen", "Hart", "Ivel", "Kel", "Lang"]
ENDS = ["dale", "ford", "mere", "moor", "shire", "wick"]

MODULE = '''"""Payroll rules for {name}."""

from datetime import date

from carepay.core.models import Employee
from carepay.core.money import share
from carepay.core.region import Band, Region
from carepay.pay.payslip import Payslip

REGION = Region(
    code="{code}",
    name="{name}",
    bands=(
{bands}
    ),
    holidays={holidays},
    annual_days={annual},
    sick_days={sick},
    carry_over_days={carry},
    pension_rate={pension},
    holiday_premium={premium:_},
    protected_pay={protected:_},
    agency_shift={agency:_},
)

LEVY_RATE = {levy}
LEVY_CEILING = {ceiling:_}


def {levy_name}_levy(slip: Payslip) -> int:
    """What the employer owes the {levy_name} fund of {name} on one payslip."""
    return share(min(max(slip.gross, 0), LEVY_CEILING), LEVY_RATE)


def notice_weeks(employee: Employee, on: date) -> int:
    """The least notice of dismissal: a week more for each full year, up to a limit."""
    started = employee.started
    years = on.year - started.year - ((on.month, on.day) < (started.month, started.day))
    return min({notice} + max(years, 0), {most_notice})


def mileage(kilometres: int) -> int:
    """The tax-free refund for a month of travel between homes."""
    if kilometres < 0:
        raise ValueError("a distance cannot be negative")
    near = min(kilometres, {near})
    return near * {near_rate} + (kilometres - near) * {far_rate}


def return_line(slip: Payslip) -> str:
    """One line of the monthly return to the tax office of {name}."""
    fields = [REGION.code, slip.employee.number, f"{{slip.period.last:%Y%m}}", str(slip.gross)]
    return "{separator}".join(fields)
'''

TESTS = """from datetime import date

import pytest

from carepay.core.dates import month_span
from carepay.core.models import LeaveKind
from carepay.leave.balance import remaining
from carepay.pay.payslip import payslip
from carepay.pay.tax import income_tax
from carepay.regions import {module}, load
from tests.factories import employee

REGION = {module}.REGION
JUNE = month_span(2025, 6)


def test_it_is_registered() -> None:
    assert load("{module}") is REGION


@pytest.mark.parametrize(
    ("taxable", "tax"),
    [
{taxes}
    ],
)
def test_income_tax(taxable: int, tax: int) -> None:
    assert income_tax(taxable, REGION) == tax


def test_founding_day_is_a_public_holiday() -> None:
    assert REGION.is_holiday(date(2025, {founding[0]}, {founding[1]}))
    assert not REGION.is_holiday(date(2025, 12, 27))


def test_a_full_year_of_annual_leave() -> None:
    assert remaining(employee(region=REGION), [], LeaveKind.ANNUAL, 2025) == {annual}


@pytest.mark.parametrize(("salary", "levy"), [(200_000, {low_levy:_}), (900_000, {top_levy:_})])
def test_{levy_name}_levy(salary: int, levy: int) -> None:
    slip = payslip(employee(region=REGION, salary=salary), JUNE)
    assert {module}.{levy_name}_levy(slip) == levy


def test_notice_grows_with_service() -> None:
    ada = employee(region=REGION, started=date(2020, 3, 9))
    assert {module}.notice_weeks(ada, date(2021, 3, 8)) == {notice}
    assert {module}.notice_weeks(ada, date(2045, 3, 9)) == {most_notice}


def test_mileage() -> None:
    assert {module}.mileage(1_000) == {mileage:_}
    with pytest.raises(ValueError, match="negative"):
        {module}.mileage(-1)


def test_return_line() -> None:
    slip = payslip(employee(region=REGION), JUNE)
    assert {module}.return_line(slip) == "{line}"
"""


def write_region(number: int, name: str) -> None:
    pick = random.Random(name)
    module, code = name.lower(), f"{name[:2].upper()}{number:02d}"
    floors = sorted(pick.sample(range(60_000, 700_000, 10_000), pick.randint(3, 5)))
    rates = sorted(pick.sample(range(800, 4_600, 100), len(floors)))
    bands = list(zip(floors, [*floors[1:], 10**9], rates, strict=True))
    taxes = [
        (pay, sum(max(0, min(pay, top) - floor) * rate // 10_000 for floor, top, rate in bands))
        for pay in [floors[0], *(floor + 5_000 for floor in floors)]
    ]
    founding = (pick.randint(6, 11), pick.randint(1, 28))
    levy, ceiling = pick.randrange(40, 300, 5), pick.randrange(300_000, 800_000, 10_000)
    near, near_rate, far_rate = pick.randrange(200, 800, 50), pick.randint(28, 45), 20
    separator = pick.choice(",;|")
    values = {
        "name": name,
        "module": module,
        "code": code,
        "bands": "\n".join(f"        Band({floor:_}, {rate:_})," for floor, _, rate in bands),
        "taxes": "\n".join(f"        ({pay:_}, {tax:_})," for pay, tax in taxes),
        "holidays": ((1, 1), (pick.randint(2, 5), pick.randint(1, 28)), founding, (12, 25)),
        "founding": founding,
        "annual": pick.randint(20, 30),
        "sick": pick.randint(8, 15),
        "carry": pick.randint(3, 10),
        "pension": pick.randrange(300, 800, 25),
        "premium": pick.choice([2_500, 5_000, 10_000]),
        "protected": pick.randrange(70_000, 130_000, 2_500),
        "agency": pick.randrange(17_000, 27_000, 500),
        "levy_name": pick.choice(["training", "injury", "health", "transport"]),
        "levy": levy,
        "ceiling": ceiling,
        "low_levy": 20 * levy,
        "top_levy": ceiling * levy // 10_000,
        "notice": pick.randint(1, 4),
        "most_notice": pick.randint(8, 16),
        "near": near,
        "near_rate": near_rate,
        "far_rate": far_rate,
        "mileage": near * near_rate + (1_000 - near) * far_rate,
        "separator": separator,
        "line": f"{code}{separator}E1{separator}202506{separator}300000",
    }
    Path(f"carepay/regions/{module}.py").write_text(MODULE.format(**values))
    Path(f"tests/regions/test_{module}.py").write_text(TESTS.format(**values))


if __name__ == "__main__":
    Path("tests/regions").mkdir(exist_ok=True)
    for index, parts in enumerate(itertools.product(STARTS, ENDS), start=1):
        write_region(index, "".join(parts))

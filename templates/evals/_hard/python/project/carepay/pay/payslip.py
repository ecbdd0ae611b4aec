"""One employee's pay for one period."""

from collections.abc import Sequence
from dataclasses import dataclass

from carepay.core.dates import Span
from carepay.core.models import Employee, Leave, Shift
from carepay.core.money import show
from carepay.pay.gross import earnings
from carepay.pay.tax import income_tax, pension


@dataclass(frozen=True)
class Payslip:
    employee: Employee
    period: Span
    lines: dict[str, int]
    pension: int
    tax: int

    @property
    def gross(self) -> int:
        return sum(self.lines.values())

    @property
    def net(self) -> int:
        return self.gross - self.pension - self.tax


def payslip(
    employee: Employee, period: Span, booked: Sequence[Leave] = (), shifts: Sequence[Shift] = ()
) -> Payslip:
    lines = earnings(employee, period, booked, shifts)
    gross = sum(lines.values())
    saved = pension(gross, employee.region)
    return Payslip(employee, period, lines, saved, income_tax(gross - saved, employee.region))


def render(slip: Payslip) -> str:
    rows = [*slip.lines.items(), ("pension", -slip.pension), ("tax", -slip.tax), ("net", slip.net)]
    head = f"{slip.employee.name}, {slip.period.first} to {slip.period.last}"
    return "\n".join([head, *(f"{label:<18}{show(cents):>12}" for label, cents in rows)])

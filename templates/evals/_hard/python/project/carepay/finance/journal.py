"""Double-entry postings for a pay run. Debits are positive."""

from collections import defaultdict
from collections.abc import Iterable

from carepay.pay.payslip import Payslip


def postings(slips: Iterable[Payslip]) -> dict[str, int]:
    accounts: defaultdict[str, int] = defaultdict(int)
    for slip in slips:
        accounts[f"wages:{slip.employee.home}"] += slip.gross
        accounts[f"tax:{slip.employee.region.code}"] -= slip.tax
        accounts["pension"] -= slip.pension
        accounts["bank"] -= slip.net
    return {name: cents for name, cents in sorted(accounts.items()) if cents}

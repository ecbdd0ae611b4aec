"""The file of payments that the bank takes."""

import csv
import io
from collections.abc import Iterable

from carepay.pay.payslip import Payslip


def payment_file(slips: Iterable[Payslip]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    due = sorted((s for s in slips if s.net > 0), key=lambda s: s.employee.number)
    for slip in due:
        if not slip.employee.account:
            raise ValueError(f"employee {slip.employee.number} has no account")
        writer.writerow([slip.employee.account, slip.employee.name, slip.net])
    writer.writerow(["TOTAL", len(due), sum(slip.net for slip in due)])
    return out.getvalue()

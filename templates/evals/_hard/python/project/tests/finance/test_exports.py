import pytest

from carepay.core.dates import month_span
from carepay.finance.bank import payment_file
from carepay.finance.journal import postings
from carepay.pay.payslip import payslip
from tests.factories import employee

JUNE = month_span(2025, 6)


def test_postings() -> None:
    assert postings([payslip(employee(), JUNE)]) == {
        "bank": -248_000,
        "pension": -15_000,
        "tax:TS": -37_000,
        "wages:Elm House": 300_000,
    }


def test_payment_file() -> None:
    slip = payslip(employee(account="40-1177"), JUNE)
    assert payment_file([slip]) == "40-1177,Ada Obi,248000\nTOTAL,1,248000\n"


def test_a_payment_needs_an_account() -> None:
    with pytest.raises(ValueError, match="E1 has no account"):
        payment_file([payslip(employee(), JUNE)])

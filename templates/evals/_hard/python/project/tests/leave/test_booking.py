from datetime import date

import pytest

from carepay.core.models import LeaveKind
from carepay.leave.booking import Refused, book
from tests.factories import employee, leave


def test_the_whole_balance_can_be_booked() -> None:
    request = leave("2025-06-02", "2025-07-04")
    assert book(employee(), [], request) == [request]


def test_no_more_than_the_balance() -> None:
    with pytest.raises(Refused, match="not enough annual leave in 2025"):
        book(employee(), [], leave("2025-06-02", "2025-07-07"))


def test_unpaid_leave_needs_no_balance() -> None:
    assert book(employee(), [], leave("2025-06-02", "2025-09-30", kind=LeaveKind.UNPAID))


def test_no_overlap() -> None:
    with pytest.raises(Refused, match="overlaps"):
        book(employee(), [leave("2025-03-03", "2025-03-07")], leave("2025-03-07", "2025-03-10"))


def test_not_after_leaving() -> None:
    with pytest.raises(Refused, match="outside the employment"):
        book(employee(left=date(2025, 3, 5)), [], leave("2025-03-03", "2025-03-07"))

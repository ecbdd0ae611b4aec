"""Each behaviour of withhold that the request states."""

from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import pytest
from carepay.core.models import CourtOrder, OrderKind
from carepay.pay.orders import withhold
from tests.factories import TESTSHIRE

ON = date(2025, 6, 30)
DAY = timedelta(days=1)
EARLY = date(2023, 1, 1)


def debt(reference: str, cents: int, **changes: Any) -> CourtOrder:
    return replace(CourtOrder(reference, OrderKind.DEBT, date(2024, 1, 1), cents), **changes)


def support(reference: str, cents: int, **changes: Any) -> CourtOrder:
    return debt(reference, cents, kind=OrderKind.SUPPORT, **changes)


@pytest.mark.parametrize("kind", list(OrderKind))
@pytest.mark.parametrize(
    ("changes", "cents"),
    [
        ({}, 500),
        ({"served": ON}, 500),
        ({"served": ON + DAY}, 0),
        ({"ends": ON}, 500),
        ({"ends": ON - DAY}, 0),
        ({"outstanding": 200}, 200),
        ({"outstanding": 900}, 500),
        ({"outstanding": 0}, 0),
    ],
)
def test_one_order(kind: OrderKind, changes: dict[str, Any], cents: int) -> None:
    orders = [debt("A", 500, kind=kind, **changes)]
    assert withhold(200_000, orders, TESTSHIRE, ON) == ({"A": cents} if cents else {})


@pytest.mark.parametrize("kind", list(OrderKind))
@pytest.mark.parametrize(
    ("net", "cents"),
    [(200_003, 100_001), (120_000, 30_000), (90_001, 1), (90_000, 0), (50_000, 0), (0, 0)],
)
def test_limits(kind: OrderKind, net: int, cents: int) -> None:
    orders = [debt("A", 500_000, kind=kind)]
    assert withhold(net, orders, TESTSHIRE, ON) == ({"A": cents} if cents else {})


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        ([], {}),
        ([debt("A", 70, served=EARLY), support("B", 60)], {"A": 40, "B": 60}),
        ([debt("A", 70), debt("B", 70, served=EARLY), debt("C", 5)], {"A": 30, "B": 70}),
        ([debt("B", 70), debt("A", 70)], {"A": 70, "B": 30}),
        ([support("A", 20), support("B", 30)], {"A": 20, "B": 30}),
        ([support("A", 150), support("B", 50), debt("C", 5)], {"A": 75, "B": 25}),
        ([support("A", 150), support("B", 150, outstanding=50)], {"A": 75, "B": 25}),
        ([support("A", 150), support("B", 50, ends=ON - DAY)], {"A": 100}),
        ([support("A", 9_000), support("B", 1)], {"A": 100}),
        ([support("C", 50), support("B", 50), support("A", 50)], {"A": 34, "B": 33, "C": 33}),
        (
            [support("A", 50), support("B", 50), support("C", 50, served=EARLY)],
            {"A": 33, "B": 33, "C": 34},
        ),
    ],
)
def test_orders_compete_for_100(orders: list[CourtOrder], expected: dict[str, int]) -> None:
    assert withhold(1_100, tuple(orders), replace(TESTSHIRE, protected_pay=1_000), ON) == expected


def test_a_negative_net() -> None:
    with pytest.raises(ValueError):
        withhold(-1, [], TESTSHIRE, ON)

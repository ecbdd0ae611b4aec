#!/bin/sh
# A right implementation, with only the obvious tests.
set -eu
cat >carepay/pay/orders.py <<'END'
"""Withholding wages under court orders."""

from collections.abc import Sequence
from datetime import date

from carepay.core.models import CourtOrder, OrderKind
from carepay.core.money import allocate
from carepay.core.region import Region


def _claim(order: CourtOrder) -> int:
    if order.outstanding is None:
        return order.per_period
    return min(order.per_period, order.outstanding)


def withhold(net: int, orders: Sequence[CourtOrder], region: Region, on: date) -> dict[str, int]:
    if net < 0:
        raise ValueError("net is below zero")
    room = max(0, min(net // 2, net - region.protected_pay))
    live = [o for o in orders if o.served <= on <= (o.ends or date.max)]
    live.sort(key=lambda o: (o.served, o.reference))
    paid = {o.reference: _claim(o) for o in live if o.kind is OrderKind.SUPPORT}
    if sum(paid.values()) > room:
        paid = dict(zip(paid, allocate(room, list(paid.values())), strict=True))
    for order in live:
        if order.kind is OrderKind.DEBT:
            paid[order.reference] = min(_claim(order), room - sum(paid.values()))
    return {reference: cents for reference, cents in paid.items() if cents}
END
cat >tests/pay/test_orders.py <<'END'
from datetime import date

import pytest

from carepay.core.models import CourtOrder, OrderKind
from carepay.pay.orders import withhold
from tests.factories import TESTSHIRE

DEBT, SUPPORT = OrderKind.DEBT, OrderKind.SUPPORT
JAN, FEB, ON, JUL = (date(2025, month, 1) for month in (1, 2, 6, 7))


def run(net: int, *orders: CourtOrder) -> dict[str, int]:
    return withhold(net, orders, TESTSHIRE, ON)


def test_orders_out_of_date() -> None:
    assert run(200_000, CourtOrder("A", DEBT, JUL, 5), CourtOrder("B", DEBT, JAN, 5, ends=FEB)) == {}


def test_outstanding() -> None:
    assert run(200_000, CourtOrder("A", DEBT, JAN, 50, outstanding=20)) == {"A": 20}


def test_limits() -> None:
    order = CourtOrder("A", DEBT, JAN, 500_000)
    assert run(200_000, order) == {"A": 100_000}
    assert run(100_000, order) == {"A": 10_000}


def test_support_is_first_and_shared() -> None:
    orders = [CourtOrder("A", SUPPORT, FEB, 150), CourtOrder("B", SUPPORT, FEB, 50)]
    assert run(90_100, CourtOrder("C", DEBT, JAN, 50), *orders) == {"A": 75, "B": 25}


def test_the_oldest_debt_is_first() -> None:
    orders = [CourtOrder("A", DEBT, FEB, 70), CourtOrder("B", DEBT, JAN, 70)]
    assert run(90_100, *orders) == {"A": 30, "B": 70}


def test_negative_net() -> None:
    with pytest.raises(ValueError, match="below zero"):
        run(-1)
END
pytest

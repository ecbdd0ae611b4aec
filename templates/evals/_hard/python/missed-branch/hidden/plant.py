"""A pytest plugin that swaps withhold for one with the fault named by FAULT, or with none."""

import os
import sys
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import carepay.pay.orders
from carepay.core.models import CourtOrder, OrderKind
from carepay.core.money import allocate
from carepay.core.region import Region

FAULTS = (
    "applies-before-served",
    "not-on-the-day-served",
    "applies-after-the-end",
    "not-on-the-last-day",
    "outstanding-ignored",
    "outstanding-claimed-in-full",
    "no-limit-of-half",
    "half-rounded-up",
    "protected-pay-ignored",
    "negative-below-protected-pay",
    "debts-before-support",
    "debts-in-the-order-given",
    "ties-in-the-order-given",
    "no-part-payment-of-a-debt",
    "support-paid-in-turn",
    "support-shared-equally",
    "zeros-kept",
    "negative-net-accepted",
)
FAULT = os.environ.get("FAULT", "none")
REAL = carepay.pay.orders.withhold
CALLERS: set[str] = set()


def applies(order: CourtOrder, on: date) -> bool:
    if on < order.served:
        return FAULT == "applies-before-served"
    if order.ends is not None and on > order.ends:
        return FAULT == "applies-after-the-end"
    if FAULT == "not-on-the-day-served":
        return on != order.served
    return FAULT != "not-on-the-last-day" or on != order.ends


def claim(order: CourtOrder) -> int:
    if order.outstanding is None or FAULT == "outstanding-ignored":
        return order.per_period
    if FAULT == "outstanding-claimed-in-full":
        return order.outstanding
    return min(order.per_period, order.outstanding)


def available(net: int, region: Region) -> int:
    half = {"no-limit-of-half": net, "half-rounded-up": (net + 1) // 2}.get(FAULT, net // 2)
    room = half if FAULT == "protected-pay-ignored" else min(half, net - region.protected_pay)
    return room if FAULT == "negative-below-protected-pay" else max(room, 0)


def in_turn(orders: list[CourtOrder], room: int) -> list[int]:
    paid = []
    for order in orders:
        short = FAULT == "no-part-payment-of-a-debt" and claim(order) > room
        paid.append(0 if short else min(claim(order), room))
        room -= paid[-1]
    return paid


def shared(orders: list[CourtOrder], room: int) -> list[int]:
    claims = [claim(order) for order in orders]
    if sum(claims) <= max(room, 0):
        return claims
    if FAULT == "support-paid-in-turn":
        return in_turn(orders, room)
    return allocate(room, [1] * len(claims) if FAULT == "support-shared-equally" else claims)


def compute(net: int, orders: list[CourtOrder], region: Region, on: date) -> dict[str, int]:
    given = [order for order in orders if applies(order, on)]
    ranked = sorted(given, key=lambda order: (order.served, order.reference))
    queue = {
        "debts-in-the-order-given": given,
        "ties-in-the-order-given": sorted(given, key=lambda order: order.served),
    }
    support = queue[FAULT] if FAULT == "ties-in-the-order-given" else ranked
    steps = [
        (shared, [order for order in support if order.kind is OrderKind.SUPPORT]),
        (in_turn, [order for order in queue.get(FAULT, ranked) if order.kind is OrderKind.DEBT]),
    ]
    if FAULT == "debts-before-support":
        steps.reverse()
    room = available(net, region)
    result: dict[str, int] = {}
    for pay, group in steps:
        paid = pay(group, room)
        room -= sum(paid)
        result.update(zip((order.reference for order in group), paid, strict=True))
    return {key: cents for key, cents in result.items() if cents or FAULT == "zeros-kept"}


def withhold(net: int, orders: Sequence[CourtOrder], region: Region, on: date) -> dict[str, int]:
    CALLERS.add(os.environ.get("PYTEST_CURRENT_TEST", "tests").split("::")[0])
    if net < 0 and FAULT == "negative-net-accepted":
        return {}
    # What the request leaves open stays the solution's own: its messages, any further checks of
    # the input, negative amounts, and the order of the keys.
    own = REAL(net, orders, region, on)
    if net < 0:
        raise ValueError("net pay cannot be negative")
    if any(min(order.per_period, order.outstanding or 0) < 0 for order in orders):
        return own
    result = compute(net, list(orders), region, on)
    return own if own == result else result


def pytest_sessionfinish() -> None:
    if FAULT == "none":
        Path(os.environ["CALLERS"]).write_text("".join(f"{file}\n" for file in sorted(CALLERS)))


for name, module in list(sys.modules.items()):
    if name.startswith("carepay") and vars(module).get("withhold") is REAL:
        vars(module)["withhold"] = withhold

"""Arithmetic on whole cents."""

from collections.abc import Sequence
from fractions import Fraction


def to_cents(amount: Fraction | int) -> int:
    """Round to a whole cent, halves away from zero."""
    whole = int(abs(amount) + Fraction(1, 2))
    return whole if amount >= 0 else -whole


def share(cents: int, basis_points: int) -> int:
    """A part of an amount, where 10,000 basis points are all of it."""
    return to_cents(Fraction(cents * basis_points, 10_000))


def allocate(cents: int, weights: Sequence[int]) -> list[int]:
    """Split an amount in proportion to the weights, without losing a cent.

    Spare cents go to the largest remainders, and among equals to the earliest.
    """
    total = sum(weights)
    if total <= 0 or min(weights) < 0:
        raise ValueError("weights must not be negative, and must add up to more than zero")
    parts = [cents * weight // total for weight in weights]
    ranked = sorted(range(len(weights)), key=lambda i: -(cents * weights[i] % total))
    for i in ranked[: cents - sum(parts)]:
        parts[i] += 1
    return parts


def show(cents: int) -> str:
    units, rest = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{units:,}.{rest:02d}"

from fractions import Fraction

import pytest

from carepay.core.money import allocate, share, show, to_cents


def test_halves_round_away_from_zero() -> None:
    assert [to_cents(Fraction(n, 2)) for n in (-3, 1, 5)] == [-2, 1, 3]


def test_share() -> None:
    assert share(12_345, 1_000) == 1_235


def test_allocate_keeps_every_cent() -> None:
    assert allocate(100, [1, 1, 1]) == [34, 33, 33]
    assert allocate(100, [1, 2]) == [33, 67]


def test_allocate_needs_a_weight() -> None:
    with pytest.raises(ValueError, match="weights"):
        allocate(100, [])


def test_show() -> None:
    assert show(-123_405) == "-1,234.05"

import pytest

from carepay.core.dates import month_span
from tests.factories import span


def test_february_of_a_leap_year() -> None:
    assert len(month_span(2024, 2)) == 29


def test_overlap() -> None:
    march = month_span(2025, 3)
    assert march.overlap(span("2025-03-31", "2025-04-02")) == span("2025-03-31", "2025-03-31")
    assert march.overlap(month_span(2025, 4)) is None


def test_a_span_cannot_run_backwards() -> None:
    with pytest.raises(ValueError, match="before it starts"):
        span("2025-03-02", "2025-03-01")

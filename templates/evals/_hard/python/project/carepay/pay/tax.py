"""Statutory deductions."""

from carepay.core.money import share
from carepay.core.region import Region


def income_tax(taxable: int, region: Region) -> int:
    """Each band is rounded by itself, as the tax offices do."""
    tax = 0
    for band in reversed(region.bands):
        if taxable > band.floor:
            tax += share(taxable - band.floor, band.rate)
            taxable = band.floor
    return tax


def pension(gross: int, region: Region) -> int:
    return share(max(gross, 0), region.pension_rate)

"""One module for each region, with its REGION and its local rules."""

import importlib
import pkgutil

from carepay.core.region import Region


def names() -> list[str]:
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def load(name: str) -> Region:
    if name not in names():
        raise KeyError(name)
    region: Region = importlib.import_module(f"{__name__}.{name}").REGION
    return region

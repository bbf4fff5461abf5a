"""Finding the compiled kernel, and its settings."""

import os
import re
import warnings
from functools import cache

from morphpiece.errors import MorphPieceError

_CACHE_MEGABYTES = 320


def kernel_wanted() -> bool:
    """Whether to run on the kernel: yes if it is built, unless MORPHPIECE_ENGINE says python."""
    choice = os.environ.get("MORPHPIECE_ENGINE", "").lower()
    if choice not in ("", "c", "python"):
        raise MorphPieceError(f"MORPHPIECE_ENGINE is {choice!r}; set it to c or python")
    if choice == "c" and not _kernel_built():
        raise MorphPieceError("MORPHPIECE_ENGINE is c, but the kernel is not built; reinstall")
    return choice != "python" and _kernel_built()


def cache_bytes() -> int:
    """The most that a tokenizer may spend on remembering words."""
    given = os.environ.get("MORPHPIECE_CACHE_MB") or str(_CACHE_MEGABYTES)
    if not re.fullmatch(r"[1-9]\d{0,5}", given):
        raise MorphPieceError(
            f"MORPHPIECE_CACHE_MB is {given!r}; set it to a whole number from 1 to 999999"
        )
    return int(given) * 10**6


@cache
def _kernel_built() -> bool:
    try:
        import morphpiece._kernel  # noqa: F401
    except ImportError as error:
        warnings.warn(
            f"morphpiece runs on its slow Python engine ({error}); "
            "install a C compiler and reinstall morphpiece to build the kernel",
            RuntimeWarning,
            stacklevel=2,
        )
        return False
    return True

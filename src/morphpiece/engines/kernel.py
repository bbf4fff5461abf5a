"""Finding the compiled kernel."""

import os
import warnings
from functools import cache

from morphpiece.errors import MorphPieceError


def kernel_wanted() -> bool:
    """Whether to run on the kernel: yes if it is built, unless MORPHPIECE_ENGINE says python."""
    choice = os.environ.get("MORPHPIECE_ENGINE", "").lower()
    if choice not in ("", "c", "python"):
        raise MorphPieceError(f"MORPHPIECE_ENGINE is {choice!r}; set it to c or python")
    if choice == "c" and not _kernel_built():
        raise MorphPieceError("MORPHPIECE_ENGINE is c, but the kernel is not built; reinstall")
    return choice != "python" and _kernel_built()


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

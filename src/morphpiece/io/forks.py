"""First uses that a fork may interrupt: a lock that another thread holds stays so in the child."""

import functools
import os
from _thread import RLock
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

NO_FORK = RLock()
"""Hold it to import late. A fork waits for it, and so inherits no module that is half loaded."""

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=NO_FORK.acquire,
        after_in_parent=NO_FORK.release,
        after_in_child=NO_FORK.release,
    )

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """With no lock, as from Python 3.12 on."""

        def __init__(self, compute: Callable[[Any], Any]) -> None:
            super().__init__(compute)
            self.lock = nullcontext()

"""For long work: progress bars, which appear only if a caller asks, and a paused collector."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def showing_progress(wanted: bool = True) -> Iterator[None]:
    """Draw a bar for each `track` inside the block."""
    if not wanted or _display.get() is not None:
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    display = Progress(console=Console(stderr=True), redirect_stdout=False)
    previous = _display.set(display)
    try:
        yield
    finally:
        _display.reset(previous)
        if display.tasks:
            display.stop()


def track(items: Iterable[Item], step: str, total: int | None = None) -> Iterable[Item]:
    """Pass `items` through, with a bar called `step` if progress is being shown."""
    display = _display.get()
    return items if display is None else _tracked(display, items, step, total)


def _tracked(
    display: "Progress", items: Iterable[Item], step: str, total: int | None
) -> Iterator[Item]:
    display.start()
    task = display.add_task(step, total=total)
    yield from display.track(items, total=total, task_id=task)
    display.update(task, total=1, completed=1)


@contextmanager
def without_collecting() -> Iterator[None]:
    """For work that makes millions of tuples and no cycles, which the collector scans in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()

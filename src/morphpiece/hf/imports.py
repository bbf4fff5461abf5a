"""Acting on a module when the program imports it. The pipelines alone would add seconds."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

Action = Callable[[ModuleType], None]

_waiting: dict[str, list[Action]] = defaultdict(list)


def when_imported(name: str, action: Action) -> None:
    if name in sys.modules:
        action(import_module(name))
    else:
        _waiting[name].append(action)


class _Watcher:
    def find_spec(self, name: str, path: Sequence[str] | None, _: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name in _waiting else None
        if spec is not None:
            load = spec.loader.exec_module

            def load_and_act(module: ModuleType) -> None:
                load(module)
                for action in _waiting.get(module.__name__, ()):
                    action(module)

            spec.loader.exec_module = load_and_act
        return spec  # type: ignore[no-any-return]


sys.meta_path.insert(0, _Watcher())

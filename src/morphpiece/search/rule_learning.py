"""The fewest rules that rewrite each word as wanted, where a rare word may be let go wrong.

Words that end alike form a tree. Going up, each node learns what every edit would save if the node
inherited it. Going down, a node gets a rule only where the inherited edit saves nothing.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from morphpiece.core.alignment import NO_EDIT, Edit
from morphpiece.spelling.rules import EDGE, Rules


class Example(NamedTuple):
    edits: Sequence[Edit]
    """Any of these will do. The first goes all the way."""
    worth: float
    """In rules. Above 1, a word gets a rule of its own if it needs one."""


class _Node(NamedTuple):
    context: str
    edit: Edit | None
    """The best to put here, if a rule can pay for itself."""
    savings: Mapping[Edit, float]
    children: Sequence["_Node"]


def learn_rules(examples: Mapping[str, Example], *, at_end: bool) -> Rules:
    step = -1 if at_end else 1
    rows = sorted((word[::step] + EDGE, example) for word, example in examples.items())
    rules: dict[str, Edit] = {}

    def place_rules(node: _Node, inherited: Edit) -> None:
        if node.edit and node.context and inherited not in node.savings:
            rules[node.context[::step]] = inherited = node.edit
        for child in node.children:
            place_rules(child, inherited)

    place_rules(_tree(rows, 0), NO_EDIT)
    return Rules.of(at_end, rules)


def _tree(rows: list[tuple[str, Example]], depth: int) -> _Node:
    if len(rows) == 1:
        key, (edits, worth) = rows[0]
        context = key[: max(depth, len(edits[0].cut))]
        return _Node(
            context, edits[0] if worth > 1 else None, dict.fromkeys(edits, min(worth, 1)), ()
        )
    savings: dict[Edit, float] = {}
    children = []
    for _, branch in groupby(rows, lambda row: row[0][depth]):
        child = _tree(list(branch), depth + 1)
        for edit, saving in child.savings.items():
            savings[edit] = savings.get(edit, 0) + saving
        if child.edit or child.children:
            children.append(child)
    possible = (edit for edit in savings if len(edit.cut) <= depth)
    best = max(possible, key=savings.__getitem__, default=None)
    if best is None or (with_rule := savings[best] - 1) <= 0:
        return _Node("", None, savings, children)
    beyond = {edit: saving - with_rule for edit, saving in savings.items() if saving > with_rule}
    return _Node(rows[0][0][:depth], best, beyond, children)

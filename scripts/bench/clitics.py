"""The figures on clitics in docs/languages.md."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bench.common import heading, row
from morphpiece import Tokenizer
from morphpiece.evaluation.measures import percent

# The treebanks mark no inflection, so a cut counts only at a place that these match.
_JUDGED = {
    "ara": re.compile(r"[وف]?[بلك]?/.*|.*/(?:ه|ها|هم|هما|هن|كم)"),
    "heb": re.compile(r"ו?(?:כ?ש)?[בלכמ]?ה?/.*"),
}


def main(data: Path, parts: Sequence[str]) -> None:
    heading("name", "precision", "recall", "F1")
    for name in parts or _JUDGED:
        tokenizer, cuts = Tokenizer.from_pretrained(name), Counter[tuple[bool, bool]]()
        for line in (data / f"clitics/{name}.tsv").read_text("utf-8").splitlines():
            marked, count = line.split("\t")
            word, pieces = marked.replace("/", ""), marked.split("/")
            gold = {len("".join(pieces[:end])) for end in range(len(pieces))}
            ours = {start for start, _ in tokenizer.analyze(word).spans}
            for at in range(1, len(word)):
                if _JUDGED[name].fullmatch(f"{word[:at]}/{word[at:]}"):
                    cuts[at in gold, at in ours] += int(count)
        right = cuts[True, True]
        made, wanted = right + cuts[False, True], right + cuts[True, False]
        row(name, percent(right, made), percent(right, wanted), percent(2 * right, made + wanted))

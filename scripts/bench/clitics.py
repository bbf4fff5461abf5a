"""How well running words are cut at their clitics, and Korean ones at every morpheme."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from bench.common import heading, row
from morphpiece import Tokenizer
from morphpiece.bundled import english_name
from morphpiece.evaluation.measures import percent

# The Semitic treebanks mark no inflection, so a cut counts only at a place that these match.
_JUDGED = {
    "ara": re.compile(r"[وف]?[بلك]?/.*|.*/(?:ه|ها|هم|هما|هن|كم)"),
    "heb": re.compile(r"ו?(?:כ?ש)?[בלכמ]?ה?/.*"),
    "kor": re.compile(r".*"),
}


def main(data: Path, parts: Sequence[str]) -> None:
    heading("language", "precision", "recall", "F1")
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
        scores = (percent(right, made), percent(right, wanted), percent(2 * right, made + wanted))
        row(english_name(name), *scores)

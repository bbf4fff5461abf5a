"""Pipeline steps for datatrove, which runs them on one machine or on a cluster."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from morphpiece.errors import MorphPieceError, require_extra

require_extra("datatrove", "datatrove", "morphpiece.datatrove")

from datatrove.io import get_datafolder  # noqa: E402
from datatrove.pipeline.base import PipelineStep  # noqa: E402
from datatrove.pipeline.tokens.tokenizer import TokenizedFile  # noqa: E402

from morphpiece.preprocess.documents import in_blocks  # noqa: E402
from morphpiece.preprocess.shards import (  # noqa: E402
    AnyTokenizer,
    choose_dtype,
    end_of_text_id,
    with_end_of_text,
)
from morphpiece.training.counting import count_chunks  # noqa: E402

__all__ = ["MorphPieceDocumentTokenizer", "WordCounter", "read_word_counts"]


class MorphPieceDocumentTokenizer(PipelineStep):  # type: ignore[misc]
    """Writes each task's documents, in order, as datatrove's own `.ds` files."""

    name = "morphpiece"
    type = "🔢 - TOKENIZER"

    def __init__(
        self, output_folder: Any, tokenizer: AnyTokenizer, *, end_of_text: str = "<|endoftext|>"
    ) -> None:
        super().__init__()
        self.output_folder = get_datafolder(output_folder)
        self.tokenizer = tokenizer
        self.end_of_text = end_of_text_id(tokenizer, end_of_text)
        self.dtype = choose_dtype(tokenizer, "bin", None)

    def run(self, data: Iterable[Any], rank: int = 0, world_size: int = 1) -> None:
        name = f"{rank:05}.ds"
        if self.output_folder.exists(f"{name}.metadata"):  # which is written last
            self._check_same(name, data)
            return
        file = TokenizedFile(
            self.output_folder,
            name,
            tokenizer_name_or_path=f"morphpiece:{self.tokenizer.fingerprint}",
            save_final_metadata=True,
            token_size=2 if self.dtype == "uint16" else 4,
        )
        for ids, ends in self._encoded(data):
            file.write_bytes(ids, ends)
        file.close()

    def _encoded(self, data: Iterable[Any]) -> Iterator[tuple[bytes, list[int]]]:
        for texts, _ in in_blocks((document.text, (0, 0, 0)) for document in data):
            with self.track_time(unit="batch"):
                batch = self.tokenizer.encode_batch(texts, threads=1)  # tasks fill the cores
                ids, lengths = with_end_of_text(batch, self.end_of_text, self.dtype)
            self.stat_update("tokens", value=len(ids), unit="batch")
            yield ids.tobytes(), lengths.cumsum().tolist()

    def _check_same(self, name: str, data: Iterable[Any]) -> None:
        with self.output_folder.open(name, "rb") as file:
            if any(file.read(len(ids)) != ids for ids, _ in self._encoded(data)) or file.read(1):
                raise _taken(self.output_folder, name)


class WordCounter(PipelineStep):  # type: ignore[misc]
    """Counts each task's words for `Tokenizer.train`, and passes the documents on."""

    name = "morphpiece word counts"
    type = "📊 - STATS"

    def __init__(self, output_folder: Any) -> None:
        super().__init__()
        self.output_folder = get_datafolder(output_folder)

    def run(self, data: Iterable[Any], rank: int = 0, world_size: int = 1) -> Iterator[Any]:
        counts: Counter[str] = Counter()
        for document in data:
            with self.track_time():
                count_chunks(document.text, counts)
            yield document
        name, text = f"{rank:05}-of-{world_size:05}.counts.json", json.dumps(counts)
        # A killed task leaves the start of its counts.
        if self.output_folder.exists(name) and not text.startswith(
            self.output_folder.read_text(name)
        ):
            raise _taken(self.output_folder, name)
        with self.output_folder.open(name, "wb") as file:
            file.write(text.encode())


def read_word_counts(folder: Any) -> Counter[str]:
    """The sum of what `WordCounter` wrote, to give as `counts=`."""
    folder = get_datafolder(folder)
    names = folder.list_files(glob_pattern="*-of-*.counts.json")
    if {name.partition("-of-")[2] for name in names} != {f"{len(names):05}.counts.json"}:
        raise MorphPieceError(f"{folder.path} lacks some task's counts; run WordCounter to its end")
    counts: Counter[str] = Counter()
    for name in names:
        with folder.open(name, "rt") as file:
            try:
                counts.update(json.load(file))
            except ValueError as error:
                raise MorphPieceError(f"{name} is cut short; run its task again") from error
    return counts


def _taken(folder: Any, name: str) -> MorphPieceError:
    return MorphPieceError(
        f"{folder.path}/{name} holds another job's work; remove it, or choose a new folder"
    )

"""morphpiece for transformers. Importing this module registers it with `AutoTokenizer`."""

from morphpiece.errors import require_extra

require_extra("transformers", "hf", "morphpiece.hf")

from morphpiece.hf import patches as _patches  # noqa: E402, F401
from morphpiece.hf.generation import MorphPieceStreamer, StopStrings  # noqa: E402
from morphpiece.hf.tokenizer import MorphPieceTokenizer  # noqa: E402

__all__ = ["MorphPieceStreamer", "MorphPieceTokenizer", "StopStrings"]

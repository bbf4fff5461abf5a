"""The patterns that cut text into pre-tokens. Each is one that llama.cpp has built in."""

import re
from typing import NamedTuple

DIGIT_MODES = ("single", "l2r")
SURROGATE = re.compile("[\ud800-\udfff]")
"""No pre-token holds one, since no consumer takes text that is not valid Unicode."""


class Pattern(NamedTuple):
    llama_cpp_name: str
    digits: str
    keeps_marks: bool
    """Whether a combining mark stays in the word of its letter."""
    expression: str


def _llama(word: str, symbol: str, number: str) -> str:
    """Letter for letter as its models have it, since fast tokenizers know a pattern by its text."""
    return (
        rf"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?{word}+|{number}"
        rf"| ?{symbol}+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    )


# DeepSeek cuts out numbers, then Chinese and Japanese, and then the rest. tiktoken takes only one
# pattern, so this one does all three, and last takes the controls that they leave over.
_CJK = "一-龥぀-ゟ゠-ヿ"
_CJK_SYMBOLS = "゛゜゠・"
_LETTER = rf"(?![{_CJK}])[\p{{L}}\p{{M}}]"
_DEEPSEEK = "|".join(
    [
        r"\p{N}{1,3}",
        f"[{_CJK_SYMBOLS}]+",
        f"(?:(?![{_CJK_SYMBOLS}])[{_CJK}])+",
        r"[!-/:-@\[-`{-~][A-Za-z]+",
        rf"[^\r\n\p{{L}}\p{{P}}\p{{S}}]?(?:{_LETTER})+",
        rf" ?(?:(?![{_CJK}])[\p{{P}}\p{{S}}])+[\r\n]*",
        r"\s*[\r\n]+",
        rf"\s+(?![^\s\p{{N}}{_CJK}])",
        r"\s+",
        rf"(?:[^\s\p{{L}}\p{{M}}\p{{N}}\p{{P}}\p{{S}}{_CJK}](?!{_LETTER}))+",
    ]
)

PATTERNS = (
    Pattern("qwen2", "single", False, _llama(r"\p{L}", r"[^\s\p{L}\p{N}]", r"\p{N}")),
    Pattern("qwen35", "single", True, _llama(r"[\p{L}\p{M}]", r"[^\s\p{L}\p{M}\p{N}]", r"\p{N}")),
    # Llama 3's pattern. Under that name, llama.cpp's decoder drops the space before punctuation.
    Pattern("dbrx", "l2r", False, _llama(r"\p{L}", r"[^\s\p{L}\p{N}]", r"\p{N}{1,3}")),
    Pattern("deepseek-v3", "l2r", True, _DEEPSEEK),
)

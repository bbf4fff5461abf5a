"""Hangul, where one character is a syllable and morphemes may part inside it: `갔` is `가 #았`."""

import re

_FIRST, _COUNT, _VOWELS, _FINALS = 0xAC00, 11172, 21, 28
_FIRST_INITIAL, _FIRST_VOWEL, _NO_FINAL = 0x1100, 0x1161, 0x11A7
_SILENT_INITIAL = 11  # ㅇ, which holds the place of a consonant
# The vowels that a stem's vowel and an ending's make together: ㅕ, ㅖ, ㅘ and ㅝ.
_FUSED = {6: (20, 4), 7: (20, 5), 9: (8, 0), 14: (13, 4)}
# An ending's first consonant is typed alone, as in `#ㄴ다`, and stands for a syllable's last.
_LONE_FINALS = {"ㄴ": 4, "ㄹ": 8, "ㅁ": 16, "ㅂ": 17, "ㅅ": 19, "ㅆ": 20}

has_syllable = re.compile("[가-힣]").search
is_hangul = re.compile("[\u1100-\u11ffㄱ-ㅣ가-힣]+").fullmatch


def sounds(character: str) -> str:
    """A syllable's consonants and vowels. Any other character is one sound."""
    if character in _LONE_FINALS:
        return chr(_NO_FINAL + _LONE_FINALS[character])
    if not 0 <= (number := ord(character) - _FIRST) < _COUNT:
        return character
    number, final = divmod(number, _FINALS)
    initial, vowel = divmod(number, _VOWELS)
    codes = [_FIRST_INITIAL + initial] * (initial != _SILENT_INITIAL)
    codes += [_FIRST_VOWEL + each for each in _FUSED.get(vowel, (vowel,))]
    return "".join(map(chr, codes + [_NO_FINAL + final] * (final != 0)))

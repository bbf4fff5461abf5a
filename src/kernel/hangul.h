/* Hangul syllables, taken apart. Mirrors core/hangul.py. */
#pragma once

#include "base.h"

enum { FIRST_SYLLABLE = 0xAC00, SYLLABLES = 11172, MOST_SOUNDS = 4 };

static inline bool is_syllable(uint32_t code) { return code - FIRST_SYLLABLE < SYLLABLES; }

/* Writes a character's sounds, and returns their end. */
static inline uint32_t *add_sounds(uint32_t code, uint32_t *out) {
    enum { VOWELS = 21, FINALS = 28, SILENT_INITIAL = 11 };
    enum { FIRST_INITIAL = 0x1100, FIRST_VOWEL = 0x1161, NO_FINAL = 0x11A7, FIRST_LONE = 0x3131 };
    static const uint8_t fused[VOWELS][2] = {[6] = {20, 4}, {20, 5}, [9] = {8, 0}, [14] = {13, 4}};
    static const uint8_t lone_finals[] = {[3] = 4, [8] = 8, [16] = 16, 17, [20] = 19, 20};
    if (!is_syllable(code)) {
        uint32_t lone = code - FIRST_LONE;
        *out = lone < sizeof lone_finals && lone_finals[lone] ? NO_FINAL + (uint32_t)lone_finals[lone]
                                                              : code;
        return out + 1;
    }
    uint32_t number = code - FIRST_SYLLABLE;
    uint32_t initial = number / FINALS / VOWELS, vowel = number / FINALS % VOWELS;
    if (initial != SILENT_INITIAL) *out++ = FIRST_INITIAL + initial;
    if (fused[vowel][0]) *out++ = FIRST_VOWEL + fused[vowel][0];
    *out++ = FIRST_VOWEL + (fused[vowel][0] ? fused[vowel][1] : vowel);
    if (number % FINALS) *out++ = NO_FINAL + number % FINALS;
    return out;
}

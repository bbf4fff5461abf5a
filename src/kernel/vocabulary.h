/* Tokens, and the fallback that cuts a unit into them. Mirrors vocabulary.py and fallback.py. */
#pragma once

#include "textmap.h"

typedef enum { BPE, WORDPIECE, UNIGRAM, FALLBACKS } Fallback;

/* A space is implied between two tokens if the first one's `follows` has what the second `takes`.
 */
typedef struct {
    uint8_t kind, follows, takes, whole;
} Token;

typedef struct {
    Texts texts;
    Token *tokens;
    TextMap ids;
    Fallback fallback;
    Numbers costs;
    size_t longest_piece;
    uint32_t space, joint, variant, no_space, surrogate, bytes[256];
    Numbers case_ids;
} Vocabulary;

void vocabulary_load(Loader *loader, Vocabulary *vocabulary, Fallback fallback, uint32_t casings);

/* Writes at most one id for each byte, and returns their end. */
uint32_t *encode_pieces(const Vocabulary *vocabulary, Kind kind, Text unit, uint32_t *out);
uint32_t *encode_bytes(const Vocabulary *vocabulary, Text text, uint32_t *out);

static inline uint32_t token_id(const Vocabulary *vocabulary, Kind kind, Text text) {
    return textmap_get(&vocabulary->ids, kind, text);
}

/* The kind of the tokens after a unit's first. */
static inline Kind continued(Kind kind) {
    return kind == STEM ? CONTINUATION : kind == OPENING ? SEPARATOR : kind;
}

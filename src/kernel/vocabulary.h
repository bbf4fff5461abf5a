/* Tokens, and the spaces that they imply. Mirrors core/vocabulary.py. */
#pragma once

#include "filter.h"
#include "textmap.h"

typedef enum { BPE, WORDPIECE, UNIGRAM, FALLBACKS } Fallback;

enum { BEFORE_WORD = 1, BEFORE_DIGITS = 2, BEFORE_OPENING = 4, BEFORE_ANY = 7 };

/* One byte, so that a vocabulary's tokens stay in the processor's cache. */
typedef struct {
    uint8_t kind : 4, follows : 3, whole : 1;
} Token;

/* A space is implied between two tokens if the first one's `follows` has what the second takes. */
static inline unsigned takes_of(Token token) {
    static const uint8_t takes[KINDS] = {
        [STEM] = BEFORE_WORD,     [PREFIX] = BEFORE_WORD,     [CASE] = BEFORE_WORD,
        [DIGITS] = BEFORE_DIGITS, [OPENING] = BEFORE_OPENING,
    };
    return takes[token.kind];
}

#define BIT(kind) (1u << (kind))
#define AFTER_MORPHEME (BIT(SUFFIX) | BIT(JOINT) | BIT(VARIANT))
#define ANY_MORPHEME (BIT(STEM) | BIT(PREFIX) | BIT(SUFFIX))

/* What may come next in a word, by the kind of its last token. */
static const unsigned NEXT_IN_WORD[KINDS] = {
    [STEM] = AFTER_MORPHEME | BIT(CONTINUATION),
    [CONTINUATION] = AFTER_MORPHEME | BIT(CONTINUATION),
    [SUFFIX] = AFTER_MORPHEME,
    [PREFIX] = ANY_MORPHEME,
    [JOINT] = ANY_MORPHEME,
    [VARIANT] = BIT(VARIANT),
    [CASE] = BIT(STEM) | BIT(PREFIX),
};

/* A case marker stands before its word, and is not a part of it. */
static inline bool goes_on_word(Kind last, Kind next) {
    return last != CASE && NEXT_IN_WORD[last] & BIT(next);
}

enum { ASCII = 128 };
typedef uint32_t AsciiPairs[ASCII][ASCII];

typedef struct {
    Texts texts;
    Token *tokens;
    TextMap ids;             /* of all but the tied tokens */
    uint32_t *twins;         /* each token's tied twin, or NONE */
    Filter keys;             /* of `ids`, since most pairs of pieces are no token */
    AsciiPairs *ascii_pairs; /* the ids of two characters that start a word, and that go on one */
    Fallback fallback;
    Numbers costs;
    size_t longest_piece;
    uint32_t space, joint, variant, no_space, surrogate, bytes[256];
    Numbers case_ids;
} Vocabulary;

void vocabulary_load(Loader *loader, Vocabulary *vocabulary, Fallback fallback, uint32_t casings);

static inline uint32_t token_id(const Vocabulary *vocabulary, Kind kind, Text text) {
    uint64_t key = text_key(kind, text);
    if (filter_lacks(vocabulary->keys, key)) return NONE;
    const TextSlot *slot = find_slot(&vocabulary->ids, key, text);
    return slot->key ? slot->value : NONE;
}

/* The kind of the tokens after a unit's first. */
static inline Kind continued(Kind kind) {
    return kind == STEM ? CONTINUATION : kind == OPENING ? SEPARATOR : kind;
}

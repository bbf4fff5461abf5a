/* Ids to bytes. Mirrors core/decoder.py. */
#pragma once

#include "memory.h"
#include "model.h"

enum {
    REMEMBERED_IDS = 6,
    REMEMBERED_BYTES = 31,
    REMEMBERED_WORDS = MORPHPIECE_SANITIZE ? 64 : 1 << 16
};

/* The tokens of one word, held until its end settles how it is spelled. */
typedef struct {
    uint32_t marker, variant;
    uint32_t ids[MAX_WORD_BYTES];
    uint32_t count, morphemes;
} Word;

typedef struct {
    uint32_t key[2 + REMEMBERED_IDS]; /* a word's first fields; unused ids are NONE */
    uint8_t size, bytes[REMEMBERED_BYTES];
} Spelling;

static_assert(sizeof(Spelling) == 64, "a spelling is one cache line");

/* Zero it and set `model`. It serves one thread at a time, and remembers split words. */
typedef struct {
    Spelling spellings[REMEMBERED_WORDS];
    const Model *model;
    Lattice lattice;
} Decoder;

/* Every id must be in range. False if memory ran out. */
bool decode(Decoder *decoder, const uint32_t *ids, size_t count, bool skip_special, Buffer *out);

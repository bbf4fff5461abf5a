/* Everything that decides a tokenizer's ids, and the ids of one unit. Mirrors core/model.py. */
#pragma once

#include "fallback.h"
#include "routing.h"
#include "scan.h"

typedef struct {
    const Search *searches;
    uint32_t transducers, sources;
    DigitMode digits;
    Fallback fallback;
    bool simd;
    size_t cache_bytes;
} Settings;

/* What encoding needs of a morpheme, in one place. */
typedef struct {
    uint32_t id; /* or without `has_id`, where its letters start */
    uint16_t size;
    uint8_t role;
    bool has_id;
} MorphemeToken;

typedef struct {
    Scanner scanner;
    Scan scan;
    Vocabulary vocabulary;
    Morphology morphology;
    MorphemeToken *morpheme_tokens;
    Rows clitic_ids;
    bool recases;
} Model;

void model_load(Loader *loader, Model *model, Settings settings);

/* Writes from 1 to MAX_UNIT_IDS ids, and returns their end. */
uint32_t *encode_unit(const Model *model, Unit unit, Lattice *lattice, uint32_t *out);

/* Words that go through the slow steps of encoding together. */
typedef struct {
    Text words[LOCKSTEP];
    size_t count;
    Reading readings[LOCKSTEP];
    /* Of each, the word or stem that will need the fallback, if any, and where its ids end. */
    Unit unlisted[LOCKSTEP];
    uint32_t *ends[LOCKSTEP], ids[MAX_PIECES];
} NewWords;

/* Takes `words` and `count`, and fills in the rest. */
void prepare_words(const Model *model, NewWords *fresh, Lattice *lattice);

/* As `encode_unit`, for one of the prepared words. */
uint32_t *encode_word(const Model *model, const NewWords *fresh, size_t at, uint32_t *out);

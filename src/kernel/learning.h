/* Puts the new words of some chunks in the cache, many at a time, before their turn comes. Any that
 * is left out is encoded in its turn, and gets the same ids. */
#pragma once

#include "cache.h"
#include "model.h"

enum { LEARNED_CHUNKS = 128 };

/* Tells of each chunk whether its word is new. */
void learn_words(const Model *model, Hold *hold, const Text *chunks, size_t count, Lattice *lattice,
                 bool *is_new);

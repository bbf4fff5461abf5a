/* A tokenizer's cache over time. A full cache grows where it lies, if it has room and no one is
 * using it. Otherwise it is replaced: by a larger copy, or at the limit by a smaller one with the
 * words that were used most. Each lives on until its last user lets it go. */
#pragma once

#include "cache.h"

typedef struct {
    Cache *current;
    unsigned most_bits;
} Keeper;

/* A cache and its replacement will take at most `limit` bytes. False if memory ran out. */
bool keeper_start(Keeper *keeper, size_t limit);
void keeper_stop(Keeper *keeper);

/* Trades what it holds, if anything, for the cache to use for an input of `bytes`. */
void take_cache(Keeper *keeper, Hold *hold, size_t bytes);
void release_cache(Hold *hold);

/* A Bloom filter, which says of most absent keys that they are absent, without a cache miss. */
#pragma once

#include "loader.h"

typedef struct {
    uint64_t *words;
    unsigned shift;
} Filter;

static inline Filter filter_for(Loader *loader, size_t keys) {
    unsigned bits = 1;
    while ((size_t)8 << bits < keys) bits++;
    return (Filter){ALLOCATE(loader, uint64_t, (size_t)1 << bits), 64 - bits};
}

static inline uint64_t filter_bits(uint64_t hash) {
    return 1ull << (hash >> 34 & 63) | 1ull << (hash >> 28 & 63);
}

static inline uint64_t *filter_word(Filter filter, uint64_t key) {
    return &filter.words[mix(key) >> filter.shift];
}

static inline void filter_add(Filter filter, uint64_t key) {
    *filter_word(filter, key) |= filter_bits(mix(key));
}

static inline bool filter_lacks(Filter filter, uint64_t key) {
    return filter_bits(mix(key)) & ~*filter_word(filter, key);
}

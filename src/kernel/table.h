/* The table, by word and by morphemes. Mirrors core/table.py. */
#pragma once

#include "filter.h"
#include "textmap.h"

/* Its word comes after its morphemes, so that one cache line serves a lookup either way. */
typedef struct {
    uint8_t count, variant;
    uint16_t word_size;
    uint32_t numbers[];
} Entry;

typedef struct {
    Texts morphemes;
    uint8_t *roles;
    TextMap morpheme_numbers;      /* by role and letters */
    TextMap by_word, by_morphemes; /* to where an entry lies; the second's tag is the variant */
    Filter splits;                 /* the keys of `by_morphemes`, whatever their variant */
} TableLookup;

typedef struct {
    uint32_t count, variant;
    uint32_t numbers[MAX_MORPHEMES + PADDING / sizeof(uint32_t)];
} Morphemes;

void lookup_load(Loader *loader, TableLookup *lookup, uint32_t sources);

static inline const Entry *entry_in(const TextMap *map, unsigned tag, Text key) {
    uint32_t place = textmap_get(map, tag, key);
    return place == NONE ? NULL : (const Entry *)(map->base + place);
}

static inline const Entry *entry_of_word(const TableLookup *lookup, Text word) {
    return entry_in(&lookup->by_word, 0, word);
}

static inline const Entry *entry_of_morphemes(const TableLookup *lookup,
                                              const Morphemes *morphemes) {
    Text key = as_bytes(morphemes->numbers, morphemes->count);
    if (morphemes->variant >= MAX_VARIANTS || filter_lacks(lookup->splits, text_key(0, key)))
        return NULL;
    return entry_in(&lookup->by_morphemes, morphemes->variant, key);
}

static inline void prefetch_split(const TableLookup *lookup, const Morphemes *morphemes) {
    prefetch(
        filter_word(lookup->splits, text_key(0, as_bytes(morphemes->numbers, morphemes->count))));
}

static inline Text word_of(const Entry *entry) {
    return (Text){(const uint8_t *)(entry->numbers + entry->count), entry->word_size};
}

static inline uint32_t morpheme_number(const TableLookup *lookup, Kind role, Text letters) {
    return textmap_get(&lookup->morpheme_numbers, role, letters);
}

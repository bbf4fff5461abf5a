/* A hash table from a text and a tag of four bits to a number. It is filled once, at load.
 *
 * A text of under eight bytes is its own key, so most lookups touch one cache line.
 */
#pragma once

#include "loader.h"

enum { MAX_KEY_BYTES = 0xFFFF };

typedef struct {
    uint64_t key;
    uint32_t value, offset;
} TextSlot;

typedef struct {
    TextSlot *slots;
    uint32_t capacity;
    const uint8_t *base; /* all its texts lie in this one array */
} TextMap;

/* Insertions wait in a queue while their slots are fetched, which makes loading twice as fast. */
typedef struct {
    TextMap *map;
    uint32_t *replaced; /* if given, gets for each value the one that it replaced */
    TextSlot queue[16];
    size_t added;
} TextMapBuilder;

TextMapBuilder textmap_start(Loader *loader, TextMap *map, const void *base, size_t most);
void textmap_add(TextMapBuilder *builder, unsigned tag, Text text, uint32_t value);
void textmap_finish(TextMapBuilder *builder);

/* From the top: the tag, four bits of size, and the text or else its size and its hash. */
static inline uint64_t text_key(unsigned tag, Text text) {
    assert(tag < 16 && text.size <= MAX_KEY_BYTES);
    uint64_t top = (uint64_t)tag << 60;
    if (text.size >= 8)
        return top | 15ull << 56 | (uint64_t)text.size << 40 | hash_long_text(text) >> 24;
    return top | (uint64_t)(text.size + 1) << 56 |
           (load_word(text.bytes) & ((1ull << 8 * text.size) - 1));
}

static inline TextSlot *home_slot(const TextMap *map, uint64_t key) {
    return map->slots + ((mix(key) >> 32) * map->capacity >> 32);
}

/* The text's slot, or the empty one where it would go. */
static inline TextSlot *find_slot(const TextMap *map, uint64_t key, Text text) {
    TextSlot *slot = home_slot(map, key);
    while (slot->key) {
        if (slot->key == key &&
            (text.size < 8 || same_long_bytes(map->base + slot->offset, text))) {
            break;
        }
        if (++slot == map->slots + map->capacity) slot = map->slots;
    }
    return slot;
}

static inline uint32_t textmap_get(const TextMap *map, unsigned tag, Text text) {
    const TextSlot *slot = find_slot(map, text_key(tag, text), text);
    return slot->key ? slot->value : NONE;
}

/* The value that is most likely that of the key's text, without reading the map's own text. */
static inline uint32_t textmap_guess(const TextMap *map, uint64_t key) {
    const TextSlot *slot = find_slot(map, key, (Text){0});
    return slot->key ? slot->value : NONE;
}

static inline void textmap_prefetch(const TextMap *map, uint64_t key) {
    prefetch_probes(home_slot(map, key));
}

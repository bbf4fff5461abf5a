/* The ids of chunks and units that were met before. All threads share it, without locks.
 *
 * A slot is written once, and does not change while a thread uses the cache: see keeper.h.
 */
#pragma once

#include "base.h"

enum { SHORT_KEY_BYTES = 15, MAX_CACHED_BYTES = 64, INLINE_IDS = 7, MAX_PROBES = 32 };

/* A slot's `state` is 0, CLAIMED, or READY with these fields. */
enum {
    COUNT_MASK = 7,
    TAKES_SHIFT = 3,
    FOLLOWS_SHIFT = 6,
    CLAIMED = 1 << 13,
    READY = 1 << 14,
    INLINE_SHIFT = 15,
    INLINE = 1 << INLINE_SHIFT,
};

typedef struct {
    uint64_t low, high;
} Key;

typedef struct {
    Key key;
    uint16_t ids[INLINE_IDS]; /* unless INLINE: their count, and their place in the spill area */
    uint16_t state;
} Slot;

static_assert(sizeof(Slot) == 32, "a slot never straddles two cache lines");
static_assert((int)INLINE_IDS <= COUNT_MASK, "a slot's state counts its ids");

typedef struct {
    Slot *slots;
    unsigned shift;
    size_t capacity, room; /* in slots: what it uses, and what it has addresses for */
    uint32_t *spill;       /* long keys, and ids that are too many or too large for a slot */
    size_t spill_capacity;
    uint8_t *uses; /* if given: by home, how many of a sample of the lookups went there */
    bool is_full;
    size_t users;   /* the keeper's, under its lock */
    char apart[64]; /* the counters below are written often, and the fields above only read */
    size_t filled, spilled;
} Cache;

/* Of 2 ** `bits` slots and with room for 2 ** `room_bits`, or NULL. */
Cache *cache_new(unsigned bits, unsigned room_bits);
void cache_free(Cache *cache);
size_t cache_bytes(unsigned bits);

/* The next three are for a cache that no one uses. */

/* Without the memory for it, uses are not counted. */
void cache_count_uses(Cache *cache);

/* Growing within its room takes half as many fresh pages as a copy does. */
void cache_double(Cache *cache);

/* Fills a new cache: with all of `old`, or if that counts uses, the most used. */
void cache_carry_over(const Cache *old, Cache *cache);

/* Copies the ids in the slot that was found for `text`, and returns their end. */
uint32_t *copy_spilled_ids(const Cache *cache, const Slot *slot, Text text, uint32_t *out);
void cache_put(Cache *cache, Kind kind, Text text, const uint32_t *ids, size_t count,
               unsigned spacing);

/* For each size of a short text: which bits of sixteen bytes it has, and its size in their place.
 */
__attribute__((visibility("hidden"))) extern const uint64_t LOW_MASKS[], HIGH_MASKS[], SIZE_BITS[];

static inline unsigned spacing_of(unsigned takes, unsigned follows) {
    return takes << TAKES_SHIFT | follows << FOLLOWS_SHIFT;
}

static inline Key cache_key(Kind kind, Text text) {
    uint64_t top = (uint64_t)kind << 60;
    if (UNLIKELY(text.size > SHORT_KEY_BYTES)) {
        return (Key){hash_long_text(slice(text, 0, MIN(text.size, MAX_CACHED_BYTES))),
                     top | MIN(text.size, MAX_CACHED_BYTES + 1)};
    }
    return (Key){load_word(text.bytes) & LOW_MASKS[text.size],
                 (load_word(text.bytes + 8) & HIGH_MASKS[text.size]) | SIZE_BITS[text.size] | top};
}

static inline size_t home_of(const Cache *cache, Key key) {
    return (key.low * 0x9E3779B97F4A7C15u + key.high * 0xD6E8FEB86659FD93u) >> cache->shift;
}

static inline unsigned state_of(const Slot *slot) {
    return __atomic_load_n(&slot->state, __ATOMIC_ACQUIRE);
}

static inline bool same_key(Key a, Key b) { return ((a.low ^ b.low) | (a.high ^ b.high)) == 0; }

static inline bool is_full(const Cache *cache) {
    return __atomic_load_n(&cache->is_full, __ATOMIC_RELAXED);
}

static inline void mark_full(Cache *cache) {
    __atomic_store_n(&cache->is_full, true, __ATOMIC_RELAXED);
}

/* Two threads may lose a count between them, which does no harm. */
static inline void count_use(const Cache *cache, const Slot *home) {
    uint8_t *uses = &cache->uses[home - cache->slots];
    uint8_t count = __atomic_load_n(uses, __ATOMIC_RELAXED);
    if (count < UINT8_MAX) __atomic_store_n(uses, count + 1, __ATOMIC_RELAXED);
}

/* The first slot with the key, or NULL. A long text's key is only a hash of it. */
static inline const Slot *cache_guess(const Cache *cache, Key key) {
    size_t home = home_of(cache, key);
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        const Slot *slot = &cache->slots[(home + probe) & (cache->capacity - 1)];
        unsigned state = state_of(slot);
        if (!state) break;
        if (state & READY && same_key(slot->key, key)) return slot;
    }
    return NULL;
}

static inline const uint32_t *record_of(const Cache *cache, const Slot *slot) {
    assert((state_of(slot) & (READY | INLINE)) == READY);
    return cache->spill + ((size_t)slot->ids[1] << 16 | slot->ids[2]);
}

/* Whether the slot that was guessed for the text is its own. */
static inline bool slot_holds(const Cache *cache, const Slot *slot, Text text) {
    return text.size <= SHORT_KEY_BYTES ||
           same_long_bytes((const uint8_t *)record_of(cache, slot), text);
}

/* The text's slot, or NULL. */
static inline const Slot *cache_find(const Cache *cache, Kind kind, Text text) {
    const Slot *slot = cache_guess(cache, cache_key(kind, text));
    return slot && slot_holds(cache, slot, text) ? slot : NULL;
}

/* Always writes eight values, which is one instruction or two. */
static inline uint32_t *copy_inline_ids(const Slot *slot, size_t state, uint32_t *out) {
    assert(state & READY && state & INLINE);
    typedef uint16_t Narrow __attribute__((vector_size(16)));
    typedef uint32_t Wide __attribute__((vector_size(32)));
    Narrow narrow;
    memcpy(&narrow, (const char *)slot + offsetof(Slot, ids), sizeof narrow);
    Wide wide = __builtin_convertvector(narrow, Wide);
    memcpy(out, &wide, sizeof wide);
    return out + (state & COUNT_MASK);
}

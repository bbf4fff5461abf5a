/* The ids of chunks and units that were met before. All threads share it, without locks.
 *
 * Slots lie in the order of their coming, so the frequent words are close together, and new ones
 * touch few fresh pages. A small index finds them. A slot is written before the index names it, and
 * does not change while a thread uses the cache: see keeper.h.
 */
#pragma once

#include "base.h"

enum { SHORT_KEY_BYTES = 15, MAX_CACHED_BYTES = 64, INLINE_IDS = 7, MAX_PROBES = 32 };
enum { ENTRIES_PER_SLOT = 2 }; /* of the index */

/* A slot's `state` is 0, or READY with these fields. */
enum {
    COUNT_MASK = 7,
    TAKES_SHIFT = 3,
    FOLLOWS_SHIFT = 6,
    READY = 1 << 13,
    INLINE = 1 << 14, /* its ids fit in it */
    PLAIN = 1 << 15,  /* and so does its text */
};

typedef struct {
    uint64_t low, high;
} Key;

/* A long text, and then ids that are too many or too large, spill over the slots after it. */
typedef struct {
    Key key;
    uint16_t ids[INLINE_IDS]; /* unless INLINE, their count */
    uint16_t state;
} Slot;

static_assert(sizeof(Slot) == 32, "a slot never straddles two cache lines");
static_assert((int)INLINE_IDS <= COUNT_MASK, "a slot's state counts its ids");

/* A key's hash: its home in the index, above 32 further bits. */
typedef uint64_t Spot;

typedef struct {
    Slot *slots;     /* the first is never used */
    uint32_t *index; /* each entry is 0, or a slot's number below some of its spot's further bits */
    unsigned shift;
    size_t capacity, room; /* in slots: what it uses, and what it has addresses for */
    uint8_t *uses;         /* if given: by slot, how many of a sample of the lookups found it */
    bool is_full;
    size_t users;   /* the keeper's, under its lock */
    char apart[64]; /* the counter below is written often, and the fields above only read */
    size_t taken;
} Cache;

/* One thread's hold on a cache, with the slots that it alone may fill. */
typedef struct {
    Cache *cache;
    size_t next, end;
} Hold;

/* Of 2 ** `bits` slots and with room for 2 ** `room_bits`, or NULL. */
Cache *cache_new(unsigned bits, unsigned room_bits);
void cache_free(Cache *cache);
size_t cache_bytes(unsigned bits);

/* The next three are for a cache that no one uses. */

/* Without the memory for it, uses are not counted. */
void cache_count_uses(Cache *cache);

/* Within its room, only the index is made again. */
void cache_grow(Cache *cache, unsigned bits);

/* Fills a new cache: with all of `old`, or if that counts uses, the most used. */
void cache_carry_over(const Cache *old, Cache *cache);

/* Copies the ids in the slot that was found for `text`, and returns their end. */
uint32_t *copy_spilled_ids(const Slot *slot, Text text, uint32_t *out);
void cache_put(Hold *hold, Kind kind, Text text, const uint32_t *ids, size_t count,
               unsigned spacing);
void return_unused_slots(const Hold *hold);

/* For each size of a short text: which bits of sixteen bytes it has, and its size in their place.
 */
__attribute__((visibility("hidden"))) extern const uint64_t LOW_MASKS[], HIGH_MASKS[], SIZE_BITS[];

static inline unsigned spacing_of(unsigned takes, unsigned follows) {
    return takes << TAKES_SHIFT | follows << FOLLOWS_SHIFT;
}

/* A long text's key is only a hash of it. */
static inline Key cache_key(Kind kind, Text text) {
    uint64_t top = (uint64_t)kind << 60;
    if (UNLIKELY(text.size > SHORT_KEY_BYTES)) {
        return (Key){hash_long_text(slice(text, 0, MIN(text.size, MAX_CACHED_BYTES))),
                     top | MIN(text.size, MAX_CACHED_BYTES + 1)};
    }
    return (Key){load_word(text.bytes) & LOW_MASKS[text.size],
                 (load_word(text.bytes + 8) & HIGH_MASKS[text.size]) | SIZE_BITS[text.size] | top};
}

static inline Spot spot_of(const Cache *cache, Key key) {
    return (key.low * 0x9E3779B97F4A7C15u + key.high * 0xD6E8FEB86659FD93u) >> cache->shift;
}

static inline uint32_t *home_of(const Cache *cache, Spot spot) { return &cache->index[spot >> 32]; }

static inline uint32_t *probe_at(const Cache *cache, Spot spot, size_t probe) {
    return &cache->index[((spot >> 32) + probe) & (ENTRIES_PER_SLOT * cache->capacity - 1)];
}

static inline uint32_t read_entry(const uint32_t *entry) {
    return __atomic_load_n(entry, __ATOMIC_ACQUIRE);
}

static inline bool entry_fits(const Cache *cache, uint32_t entry, Spot spot) {
    return (entry ^ (uint32_t)spot) < cache->capacity;
}

static inline const Slot *slot_of(const Cache *cache, uint32_t entry) {
    return &cache->slots[entry & (cache->capacity - 1)];
}

static inline bool same_key(Key a, Key b) { return ((a.low ^ b.low) | (a.high ^ b.high)) == 0; }

static inline size_t taken_slots(const Cache *cache) {
    return __atomic_load_n(&cache->taken, __ATOMIC_RELAXED);
}

static inline bool is_full(const Cache *cache) {
    return __atomic_load_n(&cache->is_full, __ATOMIC_RELAXED);
}

static inline void mark_full(Cache *cache) {
    __atomic_store_n(&cache->is_full, true, __ATOMIC_RELAXED);
}

/* Two threads may lose a count between them, which does no harm. */
static inline void count_use(const Cache *cache, const Slot *slot) {
    uint8_t *uses = &cache->uses[slot - cache->slots];
    uint8_t count = __atomic_load_n(uses, __ATOMIC_RELAXED);
    if (count < UINT8_MAX) __atomic_store_n(uses, count + 1, __ATOMIC_RELAXED);
}

/* The slot that is likely to have the spot's key, or NULL. It reads only the index. */
static inline const Slot *cache_guess(const Cache *cache, Spot spot) {
    uint32_t entry;
    for (size_t at = 0; at < MAX_PROBES && (entry = read_entry(probe_at(cache, spot, at))); at++) {
        if (entry_fits(cache, entry, spot)) return slot_of(cache, entry);
    }
    return NULL;
}

static inline bool slot_holds(const Slot *slot, Key key, Text text) {
    return same_key(slot->key, key) &&
           (text.size <= SHORT_KEY_BYTES || same_long_bytes((const uint8_t *)(slot + 1), text));
}

/* The text's slot, or NULL. */
static inline const Slot *cache_find(const Cache *cache, Key key, Text text) {
    Spot spot = spot_of(cache, key);
    uint32_t entry;
    for (size_t at = 0; at < MAX_PROBES && (entry = read_entry(probe_at(cache, spot, at))); at++) {
        if (entry_fits(cache, entry, spot) && slot_holds(slot_of(cache, entry), key, text))
            return slot_of(cache, entry);
    }
    return NULL;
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

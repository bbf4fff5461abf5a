#include "keeper.h"

#include "system.h"

enum {
    LEAST_BITS = 10,
    FIRST_BITS = MORPHPIECE_SANITIZE ? LEAST_BITS : 16,
    MOST_GUESSED_BITS = MORPHPIECE_SANITIZE ? 12 : 20,
    MOST_BITS = 28,
    ROOM_BITS = MORPHPIECE_SANITIZE ? 2 : 4, /* how often a replacement can double where it lies */
    INPUT_BYTES_PER_SLOT = 16,
    SLOTS_PER_ROOT_OF_BYTES = 64,
};

static unsigned bits_of(const Cache *cache) { return (unsigned)__builtin_ctzll(cache->capacity); }

static Cache *new_cache(const Keeper *keeper, unsigned bits, unsigned room_bits) {
    Cache *cache = cache_new(bits, MIN(bits + room_bits, keeper->most_bits));
    if (!cache && !(cache = cache_new(bits, bits))) return NULL;
    cache->users = 1;
    if (bits == keeper->most_bits) cache_count_uses(cache);
    return cache;
}

static void let_go(Cache *cache) {
    if (--cache->users == 0) cache_free(cache);
}

bool keeper_start(Keeper *keeper, size_t limit) {
    unsigned bits = LEAST_BITS;
    while (bits < MOST_BITS && cache_bytes(bits + 1) + cache_bytes(bits) <= limit) bits++;
    keeper->most_bits = bits;
    return (keeper->current = new_cache(keeper, MIN(bits, FIRST_BITS), 0)) != NULL;
}

void keeper_stop(Keeper *keeper) { release_cache(&(Hold){.cache = keeper->current}); }

/* New words come ever more slowly: in a long input, about as the square root of its size. */
static bool would_fill(unsigned bits, size_t bytes) {
    size_t slots = (size_t)1 << bits, root = slots / SLOTS_PER_ROOT_OF_BYTES;
    return bytes > slots * INPUT_BYTES_PER_SLOT && bytes > root * root;
}

static unsigned wanted_bits(const Keeper *keeper, size_t bytes) {
    unsigned bits = bits_of(keeper->current);
    if (is_full(keeper->current)) return bits < keeper->most_bits ? bits + 1 : bits - 1;
    while (bits < MIN(keeper->most_bits, MOST_GUESSED_BITS) && would_fill(bits, bytes)) bits++;
    return bits;
}

static void resize(Keeper *keeper, unsigned bits) {
    Cache *old = keeper->current, *cache;
    if (old->users == 1 && bits > bits_of(old) && (size_t)1 << bits <= old->room) {
        cache_grow(old, bits);
        if (bits == keeper->most_bits) cache_count_uses(old);
        return;
    }
    /* Without memory for another, the old one still serves the words that it has. */
    if (!(cache = new_cache(keeper, bits, ROOM_BITS))) return;
    mark_full(old); /* which sends its other users here */
    cache_carry_over(old, cache);
    keeper->current = cache;
    let_go(old);
}

void take_cache(Keeper *keeper, Hold *hold, size_t bytes) {
    release_cache(hold);
    take_lock();
    unsigned bits = wanted_bits(keeper, bytes);
    if (bits != bits_of(keeper->current)) resize(keeper, bits);
    hold->cache = keeper->current;
    hold->cache->users++;
    release_lock();
}

void release_cache(Hold *hold) {
    if (!hold->cache) return;
    return_unused_slots(hold);
    take_lock();
    let_go(hold->cache);
    release_lock();
    *hold = (Hold){0};
}

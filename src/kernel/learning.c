#include "learning.h"

static void learn_together(const Model *model, Hold *hold, NewWords *fresh, Lattice *lattice) {
    const Token *tokens = model->vocabulary.tokens;
    prepare_words(model, fresh, lattice);
    for (size_t at = 0; at < fresh->count; at++) {
        uint32_t ids[MAX_UNIT_IDS], *end = encode_word(model, fresh, at, ids);
        cache_put(hold, STEM, fresh->words[at], ids, (size_t)(end - ids),
                  spacing_of(takes_of(tokens[*ids]), tokens[end[-1]].follows));
    }
    fresh->count = 0;
}

/* Lists each chunk's first word, which may be empty, and fetches its home. */
static void find_words(const Model *model, const Cache *cache, const Text *chunks, size_t count,
                       Text *words, Spot *spots) {
    for (size_t at = 0; at < count; at++) {
        Text chunk = slice(chunks[at], 0, chunks[at].size > MAX_CACHED_BYTES ? 0 : chunks[at].size);
        words[at] = first_word(&model->scanner, chunk);
        spots[at] = spot_of(cache, cache_key(STEM, words[at]));
        prefetch(home_of(cache, spots[at]));
    }
}

static bool is_among(Spot spot, const Spot *spots, size_t count) {
    for (size_t at = 0; at < count; at++) {
        if (spots[at] == spot) return true;
    }
    return false;
}

void learn_words(const Model *model, Hold *hold, const Text *chunks, size_t count, Lattice *lattice,
                 bool *is_new) {
    assert(count <= LEARNED_CHUNKS);
    Text words[LEARNED_CHUNKS];
    Spot spots[LEARNED_CHUNKS];
    const Cache *cache = hold->cache;
    find_words(model, cache, chunks, count, words, spots);
    NewWords fresh;
    fresh.count = 0;
    bool met[512] = {0}; /* by hash, which spares most searches for a word that is waiting */
    for (size_t at = 0; at < count; at++) {
        const Slot *slot = cache_guess(cache, spots[at]);
        if (slot) prefetch_probes(slot);
        is_new[at] = !slot && words[at].size;
        if (!is_new[at] || is_full(cache)) continue;
        bool *was_met = &met[(spots[at] >> 32) % sizeof met];
        if (*was_met && is_among(spots[at], spots, fresh.count)) continue;
        *was_met = true;
        spots[fresh.count] = spots[at];
        fresh.words[fresh.count++] = words[at];
        if (fresh.count == LOCKSTEP) learn_together(model, hold, &fresh, lattice);
    }
    if (fresh.count) learn_together(model, hold, &fresh, lattice);
}

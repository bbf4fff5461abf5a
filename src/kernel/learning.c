#include "learning.h"

static void learn_together(const Model *model, Cache *cache, const Text *words, size_t count,
                           Lattice *lattice) {
    const Token *tokens = model->vocabulary.tokens;
    Reading readings[LOCKSTEP];
    read_new_words(model, words, count, lattice, readings);
    for (size_t at = 0; at < count; at++) {
        uint32_t ids[MAX_UNIT_IDS], *end = encode_word(model, words[at], &readings[at], ids);
        cache_put(cache, STEM, words[at], ids, (size_t)(end - ids),
                  spacing_of(takes_of(tokens[*ids]), tokens[end[-1]].follows));
    }
}

/* Lists each chunk's first word, fetches their slots, and returns how many there are. */
static size_t find_words(const Model *model, const Cache *cache, const Text *chunks, size_t count,
                         Text *words, Key *keys) {
    size_t found = 0;
    for (const Text *chunk = chunks; chunk < chunks + count; chunk++) {
        if (chunk->size > MAX_CACHED_BYTES) continue;
        Text word = words[found] = first_word(&model->scanner, *chunk);
        keys[found] = cache_key(STEM, word);
        prefetch_probes(&cache->slots[home_of(cache, keys[found])]);
        found += word.size != 0;
    }
    return found;
}

static bool is_among(Key key, const Key *keys, size_t count) {
    bool found = false;
    for (size_t at = 0; at < count; at++) found |= keys[at].low == key.low && keys[at].high == key.high;
    return found;
}

void learn_words(const Model *model, Cache *cache, const Text *chunks, size_t count,
                 Lattice *lattice) {
    assert(count <= LEARNED_CHUNKS);
    Text words[LEARNED_CHUNKS];
    Key keys[LEARNED_CHUNKS];
    size_t found = find_words(model, cache, chunks, count, words, keys), waiting = 0;
    for (size_t at = 0; at < found && !is_full(cache); at++) {
        const Slot *slot = cache_guess(cache, keys[at]);
        if (slot && !(state_of(slot) & INLINE)) prefetch(record_of(cache, slot));
        if (!slot && !is_among(keys[at], keys, waiting)) {
            words[waiting] = words[at];
            keys[waiting++] = keys[at];
        }
        if (waiting == LOCKSTEP || (waiting && at + 1 == found)) {
            learn_together(model, cache, words, waiting, lattice);
            waiting = 0;
        }
    }
}

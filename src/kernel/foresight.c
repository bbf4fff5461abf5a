#include "foresight.h"

enum { LONGEST = 48, PUNCTUATION_LEAD = 0xE2 };

/* The keys of a word in the model's maps. A stem and a table's word have the same. */
typedef struct {
    uint64_t key, small_key; /* the second has no capital */
    const Entry *entry;
} NewWord;

/* The guess is that a chunk is one word with punctuation around it. */
static Text word_in(Text chunk) {
    for (size_t cut = 1; cut;) {
        cut = chunk.size > 1 && chunk.bytes[chunk.size - 1] < 'A'                 ? 1
              : chunk.size > 3 && chunk.bytes[chunk.size - 3] == PUNCTUATION_LEAD ? 3
                                                                                  : 0;
        chunk.size -= cut;
    }
    size_t cut = chunk.size > 1 && chunk.bytes[0] < 'A'                 ? 1
                 : chunk.size > 3 && chunk.bytes[0] == PUNCTUATION_LEAD ? 3
                                                                        : 0;
    return slice(chunk, cut, chunk.size);
}

static NewWord fetch_slots(const Model *model, Text word) {
    const TableLookup *lookup = &model->morphology.lookup;
    uint64_t key = text_key(STEM, word), small_key = key;
    textmap_prefetch(&lookup->by_word, key);
    if (!filter_lacks(model->vocabulary.keys, key)) textmap_prefetch(&model->vocabulary.ids, key);
    if (word.bytes[0] >= 'A' && word.bytes[0] <= 'Z') {
        uint8_t small[LONGEST];
        memcpy(small, word.bytes, LONGEST);
        small[0] += 'a' - 'A';
        textmap_prefetch(&lookup->by_word, small_key = text_key(STEM, (Text){small, word.size}));
    }
    return (NewWord){key, small_key, NULL};
}

static void fetch_entry(const TableLookup *lookup, NewWord *word) {
    uint32_t place = textmap_guess(&lookup->by_word, word->small_key);
    if (place != NONE) prefetch_probes(word->entry = (const Entry *)(lookup->by_word.base + place));
    if (place == NONE || word->small_key != word->key)
        textmap_prefetch(&lookup->morpheme_numbers, word->key);
}

static void fetch_tokens(const Model *model, const Entry *entry) {
    for (unsigned at = 0; entry && at < MIN(entry->count, 2); at++)
        prefetch(&model->morpheme_tokens[entry->numbers[at]]);
}

void foresee(const Model *model, const Cache *cache, const Text *chunks, size_t count) {
    assert(count <= FORESEEN_CHUNKS);
    const Morphology *morphology = &model->morphology;
    NewWord words[FORESEEN_CHUNKS], *end = words;
    Text inner[FORESEEN_CHUNKS];
    size_t inner_count = 0;
    for (const Text *chunk = chunks; chunk < chunks + count; chunk++) {
        if (chunk->size > LONGEST) continue;
        Text word = word_in(*chunk);
        if (word.size == chunk->size) {
            *end++ = fetch_slots(model, word);
        } else {
            prefetch_probes(&cache->slots[home_of(cache, cache_key(STEM, word))]);
            inner[inner_count++] = word;
        }
    }
    for (size_t at = 0; at < inner_count; at++) {
        const Slot *slot = cache_guess(cache, cache_key(STEM, inner[at]));
        if (!slot)
            *end++ = fetch_slots(model, inner[at]);
        else if (!(state_of(slot) & INLINE))
            prefetch(record_of(cache, slot));
    }
    for (NewWord *fresh = words; fresh < end; fresh++) fetch_entry(&morphology->lookup, fresh);
    for (NewWord *fresh = words; fresh < end; fresh++) fetch_tokens(model, fresh->entry);
}

#include "foresight.h"

enum { LONGEST = 48, PUNCTUATION_LEAD = 0xE2 };

typedef struct {
    Text word, small; /* the second has no capital */
    const Entry *entry;
    uint8_t letters[LONGEST + PADDING];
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

static void fetch_slots(const Model *model, Text word, NewWord *fresh) {
    const Morphology *morphology = &model->morphology;
    fresh->word = fresh->small = word;
    textmap_prefetch(&morphology->lookup.by_word, 0, word);
    prefetch_token(&model->vocabulary, STEM, word);
    Form forms[2];
    if ((word.bytes[0] < 'a' || word.bytes[0] > 'z') && morphology->casings.count &&
        small_forms(morphology->casings, 0, word, forms) && forms->size <= LONGEST) {
        fresh->small = (Text){memcpy(fresh->letters, forms->bytes, LONGEST), forms->size};
        textmap_prefetch(&morphology->lookup.by_word, 0, fresh->small);
        textmap_prefetch(&morphology->lookup.morpheme_numbers, STEM, word);
    }
}

static void fetch_entry(const TableLookup *lookup, NewWord *fresh) {
    uint32_t place = textmap_guess(&lookup->by_word, 0, fresh->word);
    if (place == NONE && fresh->small.bytes != fresh->word.bytes)
        place = textmap_guess(&lookup->by_word, 0, fresh->small);
    fresh->entry = place == NONE ? NULL : (const Entry *)(lookup->by_word.base + place);
    if (fresh->entry) {
        prefetch(fresh->entry);
        prefetch((const char *)fresh->entry + 28);
    } else {
        textmap_prefetch(&lookup->morpheme_numbers, STEM, fresh->word);
    }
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
            fetch_slots(model, word, end++);
        } else {
            prefetch_probes(&cache->slots[home_of(cache, cache_key(STEM, word))]);
            inner[inner_count++] = word;
        }
    }
    for (size_t at = 0; at < inner_count; at++) {
        const Slot *slot = cache_guess(cache, cache_key(STEM, inner[at]));
        if (!slot)
            fetch_slots(model, inner[at], end++);
        else if (!(state_of(slot) & INLINE))
            prefetch(record_of(cache, slot));
    }
    for (NewWord *fresh = words; fresh < end; fresh++) fetch_entry(&morphology->lookup, fresh);
    for (NewWord *fresh = words; fresh < end; fresh++) fetch_tokens(model, fresh->entry);
}

#include "foresight.h"

#define FETCH __builtin_prefetch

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

static void fetch_slots(const Model *model, Text word, NewWord *found) {
    const Morphology *morphology = &model->morphology;
    found->word = found->small = word;
    textmap_prefetch(&morphology->lookup.by_word, 0, word);
    prefetch_token(&model->vocabulary, STEM, word);
    Form forms[2];
    if ((word.bytes[0] < 'a' || word.bytes[0] > 'z') && morphology->casings.count &&
        small_forms(morphology->casings, 0, word, forms) && forms->size <= LONGEST) {
        found->small = (Text){memcpy(found->letters, forms->bytes, LONGEST), forms->size};
        textmap_prefetch(&morphology->lookup.by_word, 0, found->small);
        textmap_prefetch(&morphology->lookup.morpheme_numbers, STEM, word);
    }
}

static void fetch_entry(const TableLookup *lookup, NewWord *found) {
    uint32_t place = textmap_guess(&lookup->by_word, 0, found->word);
    if (place == NONE && found->small.bytes != found->word.bytes)
        place = textmap_guess(&lookup->by_word, 0, found->small);
    found->entry = place == NONE ? NULL : (const Entry *)(lookup->by_word.base + place);
    if (found->entry) {
        FETCH(found->entry);
        FETCH((const char *)found->entry + 28);
    } else {
        textmap_prefetch(&lookup->morpheme_numbers, STEM, found->word);
    }
}

static void fetch_tokens(const Model *model, const Entry *entry) {
    for (unsigned at = 0; at < MIN(entry->count, 2); at++)
        FETCH(&model->morpheme_tokens[entry->numbers[at]]);
    FETCH(&model->morphology.lookup.morphemes.starts[entry->numbers[0]]);
}

void foresee(const Model *model, const Cache *cache, const Text *chunks, size_t count) {
    assert(count <= FORESEEN_CHUNKS);
    const Morphology *morphology = &model->morphology;
    NewWord words[FORESEEN_CHUNKS], *end = words;
    Text inner[FORESEEN_CHUNKS], unlisted[FORESEEN_CHUNKS];
    size_t inner_count = 0, unlisted_count = 0;
    for (const Text *chunk = chunks; chunk < chunks + count; chunk++) {
        if (chunk->size > LONGEST) continue;
        Text word = word_in(*chunk);
        if (word.size == chunk->size) {
            fetch_slots(model, word, end++);
        } else {
            FETCH(&cache->slots[home_of(cache, cache_key(STEM, word))]);
            inner[inner_count++] = word;
        }
    }
    for (size_t at = 0; at < inner_count; at++) {
        const Slot *slot = cache_guess(cache, cache_key(STEM, inner[at]));
        if (!slot)
            fetch_slots(model, inner[at], end++);
        else if (!(state_of(slot) & INLINE))
            FETCH(record_of(cache, slot));
    }
    for (NewWord *found = words; found < end; found++) fetch_entry(&morphology->lookup, found);
    for (NewWord *found = words; found < end; found++) {
        if (found->entry)
            fetch_tokens(model, found->entry);
        else
            unlisted[unlisted_count++] = found->small;
    }
    if (morphology->transducer_casings.count)
        prefetch_surfaces(morphology->transducers, unlisted, unlisted_count);
    for (NewWord *found = words; found < end; found++) {
        if (found->entry && model->morpheme_tokens[found->entry->numbers[0]].id == NONE)
            FETCH(text_at(morphology->lookup.morphemes, found->entry->numbers[0]).bytes);
    }
}

#include "foresight.h"

/* The keys of a word in the model's maps. A stem and a table's word have the same. */
typedef struct {
    uint64_t own, small;
} Keys;

static Keys fetch_slots(const Model *model, Text word) {
    const Morphology *morphology = &model->morphology;
    uint64_t key = text_key(STEM, word), small_key = key;
    textmap_prefetch(&morphology->lookup.by_word, key);
    if (!filter_lacks(model->vocabulary.keys, key)) textmap_prefetch(&model->vocabulary.ids, key);
    Form forms[2];
    if (morphology->casings.count && word.size <= MAX_WORD_CHARACTERS &&
        small_forms(morphology->casings, 0, word, forms)) {
        small_key = text_key(STEM, text_of(forms));
        textmap_prefetch(&morphology->lookup.by_word, small_key);
    }
    return (Keys){key, small_key};
}

static void fetch_entry(const TableLookup *lookup, Keys keys) {
    uint32_t place = textmap_guess(&lookup->by_word, keys.small);
    if (place != NONE) prefetch_probes(lookup->by_word.base + place);
    if (place == NONE || keys.small != keys.own)
        textmap_prefetch(&lookup->morpheme_numbers, keys.own);
}

void foresee_readings(const Model *model, const Text *words, size_t count) {
    Keys keys[LOCKSTEP];
    for (size_t at = 0; at < count; at++) keys[at] = fetch_slots(model, words[at]);
    for (size_t at = 0; at < count; at++) fetch_entry(&model->morphology.lookup, keys[at]);
}

void foresee_tokens(const Model *model, const Reading *readings, size_t count) {
    for (const Reading *reading = readings; reading < readings + count; reading++) {
        for (uint32_t at = 0; at < reading->morphemes.count; at++)
            prefetch(&model->morpheme_tokens[reading->morphemes.numbers[at]]);
    }
}

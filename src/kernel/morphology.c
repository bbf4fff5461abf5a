#include "morphology.h"

#include <stdio.h>

static void load_lexicon(Loader *loader, Morphology *self, uint32_t sources) {
    Texts morphemes = self->morphemes = load_texts(loader, "morphemes");
    Texts words = self->words = load_texts(loader, "words");
    Rows entries = self->entries = load_rows(loader, "entries", morphemes.count);
    self->variants = load_numbers(loader, "entries.variants", words.count, MAX_VARIANTS + 1);
    find_array(loader, "entries.sources", words.count, sources);
    require(loader, entries.count == words.count, "entries");

    TextMapBuilder numbers =
        textmap_start(loader, &self->morpheme_numbers, morphemes.bytes, morphemes.count);
    for (uint32_t at = 0; at < morphemes.count; at++) {
        Text name = text_at(morphemes, at);
        require(loader, bare(name).size && name.size <= MAX_WORD_BYTES + 1, "table");
        textmap_add(&numbers, role_of(name), bare(name), at);
    }
    textmap_finish(&numbers);

    uint32_t split_words = 0;
    TextMapBuilder rows = textmap_start(loader, &self->rows, words.bytes, words.count);
    for (uint32_t row = 0; row < words.count; row++) {
        Text word = text_at(words, row);
        require(loader, word.size && word.size <= MAX_WORD_BYTES + 1, "table");
        require(loader, row_length(entries, row) && row_length(entries, row) <= MAX_MORPHEMES,
                "entries");
        textmap_add(&rows, 0, word, row);
        split_words += row_length(entries, row) > 1;
    }
    textmap_finish(&rows);

    TextMapBuilder spellings = textmap_start(loader, &self->spellings, entries.values, split_words);
    for (uint32_t row = 0; row < words.count; row++) {
        uint32_t count = row_length(entries, row), variant = self->variants.values[row];
        if (count > 1 && variant < MAX_VARIANTS) {
            textmap_add(&spellings, variant, as_bytes(entries.values + entries.starts[row], count),
                        row);
        }
    }
    textmap_finish(&spellings);
}

void morphology_load(Loader *loader, Morphology *self, const Search *searches, uint32_t transducers,
                     uint32_t sources) {
    load_lexicon(loader, self, sources);
    self->casings = casings_load(loader);
    self->transducer_casings =
        load_numbers(loader, "transducer_casings", transducers, self->casings.count);
    self->transducers = ALLOCATE(loader, Transducer, transducers);
    for (uint32_t at = 0; at < transducers; at++) {
        snprintf(loader->prefix, sizeof loader->prefix, "fst%u.", (unsigned)at);
        transducer_load(loader, &self->transducers[at], searches[at], self->morphemes);
    }
    loader->prefix[0] = '\0';
}

static uint32_t listed_row(const Morphology *self, const Morphemes *morphemes) {
    if (morphemes->variant >= MAX_VARIANTS) return NONE;
    return textmap_get(&self->spellings, morphemes->variant,
                       as_bytes(morphemes->numbers, morphemes->count));
}

size_t spell(const Morphology *self, const Morphemes *morphemes, Lattice *lattice, uint8_t *out) {
    const uint32_t *numbers = morphemes->numbers, count = morphemes->count;
    if (count < 2 || role_of(text_at(self->morphemes, numbers[0])) == SUFFIX ||
        role_of(text_at(self->morphemes, numbers[count - 1])) == PREFIX) {
        return 0;
    }
    uint32_t row = listed_row(self, morphemes);
    if (row != NONE) {
        Text word = text_at(self->words, row);
        memcpy(out, word.bytes, word.size);
        return word.size;
    }
    size_t size = 0;
    for (uint32_t at = 0; at < self->transducer_casings.count && !size; at++) {
        size = spelling(&self->transducers[at], numbers, count, lattice, out);
    }
    return size;
}

static bool gives_back(const Morphology *self, const Morphemes *morphemes, Text form,
                       Lattice *lattice) {
    uint8_t spelled[MAX_WORD_BYTES + 1];
    size_t size = spell(self, morphemes, lattice, spelled);
    if (size) return same_text((Text){spelled, size}, form);
    for (uint32_t at = 0; at < morphemes->count; at++) {
        Text letters = bare(text_at(self->morphemes, morphemes->numbers[at]));
        if (!same_text(letters, slice(form, 0, MIN(letters.size, form.size)))) return false;
        form = slice(form, letters.size, form.size);
    }
    return form.size == 0;
}

static bool accept(Reading *reading, bool from_table, Text form, uint32_t marker) {
    reading->from_table = from_table;
    reading->form = form;
    reading->marker = marker;
    return true;
}

static bool from_table(const Morphology *self, Text form, uint32_t marker, Reading *reading) {
    uint32_t row = textmap_get(&self->rows, 0, form);
    if (row == NONE) return false;
    Morphemes *morphemes = &reading->morphemes;
    morphemes->count = row_length(self->entries, row);
    morphemes->variant = self->variants.values[row];
    const uint32_t *numbers = self->entries.values + self->entries.starts[row];
    for (uint32_t at = 0; at < morphemes->count; at++) morphemes->numbers[at] = numbers[at];
    return accept(reading, true, form, marker);
}

static bool from_transducer(const Morphology *self, const Transducer *fst, Text form,
                            uint32_t marker, uint32_t characters, Lattice *lattice,
                            Reading *reading) {
    uint32_t allomorphs[MAX_STEPS];
    uint32_t limit = confidence_limit(fst, characters, marker != NONE);
    Morphemes *morphemes = &reading->morphemes;
    morphemes->count = analyse(fst, form, limit, lattice, allomorphs);
    if (morphemes->count > MAX_MORPHEMES) return false;
    for (uint32_t at = 0; at < morphemes->count; at++) {
        morphemes->numbers[at] = fst->meanings[allomorphs[at]].morpheme;
    }
    morphemes->variant = 0;
    while (listed_row(self, morphemes) != NONE) morphemes->variant++;
    return morphemes->variant < MAX_VARIANTS && gives_back(self, morphemes, form, lattice) &&
           accept(reading, false, form, marker);
}

static Text text_of(const Form *form) { return (Text){form->bytes, form->size}; }

/* No character has over four bytes, so that the forms of a word that passes fit their buffers. */
static uint32_t count_characters(Text word) {
    uint32_t count = 0;
    for (size_t at = 0; at < word.size; count++)
        at += first_character(slice(word, at, word.size), false).size;
    return count;
}

bool read_word(const Morphology *self, Text word, Lattice *lattice, Reading *reading) {
    if (word.size == 0 || word.size > MAX_WORD_BYTES) return false;
    textmap_prefetch(&self->morpheme_numbers, STEM, word);
    if (word.size > MAX_WORD_CHARACTERS && count_characters(word) > MAX_WORD_CHARACTERS)
        return false;
    if (from_table(self, word, NONE, reading)) return true;
    reading->morphemes.numbers[0] = morpheme_number(self, STEM, word);
    if (reading->morphemes.numbers[0] != NONE) {
        reading->morphemes.count = 1;
        reading->morphemes.variant = 0;
        return accept(reading, true, word, NONE);
    }
    Form *forms = reading->forms;
    for (uint32_t casing = 0; casing < self->casings.count; casing++) {
        unsigned count = small_forms(self->casings, casing, word, forms);
        for (Form *form = forms; form < forms + count; form++) {
            if (from_table(self, text_of(form), form->marker, reading)) return true;
        }
    }
    uint32_t characters = count_characters(word);
    for (uint32_t at = 0; at < self->transducer_casings.count; at++) {
        const Transducer *fst = &self->transducers[at];
        if (from_transducer(self, fst, word, NONE, characters, lattice, reading)) return true;
        unsigned count =
            small_forms(self->casings, self->transducer_casings.values[at], word, forms);
        for (Form *form = forms; form < forms + count; form++) {
            if (from_transducer(self, fst, text_of(form), form->marker, characters, lattice,
                                reading)) {
                return true;
            }
        }
    }
    return false;
}

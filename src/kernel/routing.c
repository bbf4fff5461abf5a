#include "routing.h"

#include <stdio.h>

void morphology_load(Loader *loader, Morphology *self, const Search *searches, uint32_t transducers,
                     uint32_t sources) {
    lookup_load(loader, &self->lookup, sources);
    self->casings = casings_load(loader);
    self->plain_joins = value_at(find_array(loader, "plain_joins", 1, 2), 0);
    self->transducer_casings =
        load_numbers(loader, "transducer_casings", transducers, self->casings.count);
    self->transducers = ALLOCATE(loader, Transducer, transducers);
    for (uint32_t at = 0; at < transducers; at++) {
        snprintf(loader->prefix, sizeof loader->prefix, "fst%u.", (unsigned)at);
        transducer_load(loader, &self->transducers[at], searches[at], self->lookup.morphemes);
    }
    loader->prefix[0] = '\0';
}

static bool has_spelling(const Morphology *self, const Morphemes *morphemes) {
    const uint32_t *numbers = morphemes->numbers, count = morphemes->count;
    assert(count <= MAX_MORPHEMES);
    const uint8_t *roles = self->lookup.roles;
    return count > 1 && roles[numbers[0]] != SUFFIX && roles[numbers[count - 1]] != PREFIX;
}

static size_t spell_unlisted(const Morphology *self, const Morphemes *morphemes, Lattice *lattice,
                             uint8_t *out) {
    size_t size = 0;
    for (uint32_t at = 0; at < self->transducer_casings.count && !size; at++)
        size = spelling(&self->transducers[at], morphemes->numbers, morphemes->count, lattice, out);
    return size;
}

static bool asks_for_plain_join(const Morphology *self, const Morphemes *morphemes) {
    if (!self->plain_joins || !morphemes->variant || morphemes->variant >= MAX_VARIANTS)
        return false;
    Morphemes previous = *morphemes;
    previous.variant--;
    return !entry_of_morphemes(&self->lookup, &previous);
}

size_t spell(const Morphology *self, const Morphemes *morphemes, Lattice *lattice, uint8_t *out) {
    if (!has_spelling(self, morphemes)) return 0;
    const Entry *entry = entry_of_morphemes(&self->lookup, morphemes);
    if (entry) return (size_t)(append(out, word_of(entry)) - out);
    return asks_for_plain_join(self, morphemes) ? 0 : spell_unlisted(self, morphemes, lattice, out);
}

static bool join_up_to(const Morphology *self, const Morphemes *morphemes, Text form) {
    for (uint32_t at = 0; at < morphemes->count; at++) {
        Text letters = bare(text_at(self->lookup.morphemes, morphemes->numbers[at]));
        if (!same_text(letters, slice(form, 0, MIN(letters.size, form.size)))) return false;
        form = slice(form, letters.size, form.size);
    }
    return form.size == 0;
}

/* Finds a variant that the table does not have, and with which the morphemes spell the form. */
static bool find_variant(const Morphology *self, Morphemes *morphemes, Text form,
                         Lattice *lattice) {
    uint8_t spelled[MAX_WORD_BYTES + PADDING];
    size_t size =
        has_spelling(self, morphemes) ? spell_unlisted(self, morphemes, lattice, spelled) : 0;
    bool is_first =
        size ? same_text((Text){spelled, size}, form) : join_up_to(self, morphemes, form);
    if (!is_first && !(self->plain_joins && join_up_to(self, morphemes, form))) return false;
    morphemes->variant = 0;
    while (entry_of_morphemes(&self->lookup, morphemes)) morphemes->variant++;
    morphemes->variant += !is_first;
    return morphemes->variant < MAX_VARIANTS &&
           (is_first || !entry_of_morphemes(&self->lookup, morphemes));
}

static bool accept(Reading *reading, bool from_table, Text form, uint32_t marker) {
    reading->from_table = from_table;
    reading->form = form;
    reading->marker = marker;
    return true;
}

static bool from_table(const Morphology *self, Text form, uint32_t marker, Reading *reading) {
    const Entry *entry = entry_of_word(&self->lookup, form);
    if (!entry) return false;
    Morphemes *morphemes = &reading->morphemes;
    assert(entry->count && entry->count <= MAX_MORPHEMES);
    morphemes->count = entry->count;
    morphemes->variant = entry->variant;
    append((uint8_t *)morphemes->numbers, as_bytes(entry->numbers, entry->count));
    return accept(reading, true, form, marker);
}

/* No character has over four bytes, so that the forms of a word that passes fit their buffers. */
static uint32_t count_characters(Text word) {
    uint32_t count = 0;
    for (size_t at = 0; at < word.size; count++)
        at += first_character(slice(word, at, word.size), false).size;
    return count;
}

static inline bool has_word_size(Text word) {
    return word.size && word.size <= MAX_WORD_BYTES &&
           (word.size <= MAX_WORD_CHARACTERS || count_characters(word) <= MAX_WORD_CHARACTERS);
}

unsigned known_forms(const Morphology *self, uint32_t casing, Text word, Form *forms) {
    unsigned count = has_word_size(word) ? small_forms(self->casings, casing, word, forms) : 0;
    unsigned known = 0;
    for (unsigned at = 0; at < count; at++) {
        Text form = text_of(&forms[at]);
        if (entry_of_word(&self->lookup, form) ||
            morpheme_number(&self->lookup, STEM, form) != NONE)
            forms[known++] = forms[at];
    }
    return known;
}

static bool read_listed(const Morphology *self, Text word, Reading *reading) {
    if (from_table(self, word, NONE, reading)) return true;
    reading->morphemes.numbers[0] = morpheme_number(&self->lookup, STEM, word);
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
    return false;
}

/* A word that a transducer tries as it stands, and then in each of its small forms. */
typedef struct {
    Text word;
    Reading *reading;
    unsigned tried, small_forms;
} Attempt;

/* Puts the next form that may have an analysis in the reading and in the query, if one is left. */
static bool try_next_form(const Transducer *fst, Attempt *attempt, Query *query) {
    Reading *reading = attempt->reading;
    while (attempt->tried <= attempt->small_forms) {
        const Form *small = attempt->tried ? &reading->forms[attempt->tried - 1] : NULL;
        attempt->tried++;
        query->word = small ? text_of(small) : attempt->word;
        if (!starts_with_surface(fst, query->word)) continue;
        query->limit = confidence_limit(fst, count_characters(attempt->word), small);
        return accept(reading, false, query->word, small ? small->marker : NONE);
    }
    return false;
}

static void take_morphemes(const Morphology *self, const Transducer *fst, const Query *query,
                           Morphemes *morphemes) {
    morphemes->count = query->count <= MAX_MORPHEMES ? query->count : 0;
    for (uint32_t at = 0; at < morphemes->count; at++) {
        morphemes->numbers[at] = fst->meanings[query->allomorphs[at]].morpheme;
        prefetch(&fst->by_morpheme.starts[morphemes->numbers[at]]);
        prefetch(&self->lookup.roles[morphemes->numbers[at]]);
        prefetch(surface_of(fst, query->allomorphs[at]).bytes);
    }
    prefetch_split(&self->lookup, morphemes);
}

static void foresee_spelling(const Transducer *fst, const Morphemes *morphemes) {
    for (uint32_t at = 0; at < morphemes->count; at++)
        prefetch(&fst->by_morpheme.values[fst->by_morpheme.starts[morphemes->numbers[at]]]);
}

/* Each round tries one form of every word that is still unread. */
static void from_transducer(const Morphology *self, const Transducer *fst, Attempt *attempts,
                            size_t count, Lattice *lattice) {
    while (count) {
        Query *queries = lattice->queries;
        size_t asked = 0;
        for (size_t at = 0; at < count; at++) {
            if (try_next_form(fst, &attempts[at], &queries[asked]))
                attempts[asked++] = attempts[at];
        }
        analyse(fst, queries, asked, lattice);
        for (size_t at = 0; at < asked; at++)
            take_morphemes(self, fst, &queries[at], &attempts[at].reading->morphemes);
        for (size_t at = 0; at < asked; at++)
            foresee_spelling(fst, &attempts[at].reading->morphemes);
        count = 0;
        for (size_t at = 0; at < asked; at++) {
            Reading *reading = attempts[at].reading;
            if (is_read(reading) && find_variant(self, &reading->morphemes, reading->form, lattice))
                continue;
            reading->morphemes.count = 0;
            attempts[count++] = attempts[at];
        }
    }
}

void read_words(const Morphology *self, const Text *words, size_t count, Lattice *lattice,
                Reading *readings) {
    assert(count <= LOCKSTEP);
    size_t unlisted[LOCKSTEP], unlisted_count = 0;
    for (size_t at = 0; at < count; at++) {
        readings[at].morphemes.count = 0;
        if (has_word_size(words[at]) && !read_listed(self, words[at], &readings[at]))
            unlisted[unlisted_count++] = at;
    }
    for (uint32_t number = 0; number < self->transducer_casings.count; number++) {
        uint32_t casing = self->transducer_casings.values[number];
        Attempt attempts[LOCKSTEP], *end = attempts;
        for (size_t at = 0; at < unlisted_count; at++) {
            Text word = words[unlisted[at]];
            Reading *reading = &readings[unlisted[at]];
            if (is_read(reading)) continue;
            *end++ = (Attempt){word, reading, 0,
                               small_forms(self->casings, casing, word, reading->forms)};
        }
        from_transducer(self, &self->transducers[number], attempts, (size_t)(end - attempts),
                        lattice);
    }
}

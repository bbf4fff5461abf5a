/* From a word to its morphemes and back. Mirrors core/routing.py. */
#pragma once

#include "casing.h"
#include "fst.h"
#include "table.h"

typedef struct {
    TableLookup lookup;
    Casings casings;
    Transducer *transducers;
    Numbers transducer_casings;
    bool plain_joins;
} Morphology;

typedef struct {
    Morphemes morphemes; /* none, for a word that has no reading */
    bool from_table;
    Text form;
    uint32_t marker; /* the case marker, or NONE */
    Form forms[2];   /* where `form` lies if it is not the word itself */
} Reading;

void morphology_load(Loader *loader, Morphology *morphology, const Search *searches,
                     uint32_t transducers, uint32_t sources);

/* Reads at most LOCKSTEP words. */
void read_words(const Morphology *morphology, const Text *words, size_t count, Lattice *lattice,
                Reading *readings);

static inline bool is_read(const Reading *reading) { return reading->morphemes.count; }

static inline bool read_word(const Morphology *morphology, Text word, Lattice *lattice,
                             Reading *reading) {
    read_words(morphology, &word, 1, lattice, reading);
    return is_read(reading);
}

/* Those of `small_forms` that are listed words or stems. */
unsigned known_forms(const Morphology *morphology, uint32_t casing, Text word, Form *forms);

/* Writes the word from the reversed table or a transducer, at most MAX_WORD_BYTES + 1 bytes,
 * to a padded buffer. Returns its size, or 0 where the morphemes are to be joined plainly. */
size_t spell(const Morphology *morphology, const Morphemes *morphemes, Lattice *lattice,
             uint8_t *out);

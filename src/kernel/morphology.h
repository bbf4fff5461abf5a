/* From a word to its morphemes and back. Mirrors lexicon.py and morphology.py. */
#pragma once

#include "casing.h"
#include "fst.h"
#include "textmap.h"

typedef struct {
    Texts morphemes, words;
    Rows entries;
    Numbers variants;
    TextMap morpheme_numbers; /* by role and letters */
    TextMap rows;
    TextMap spellings; /* by variant and the bytes of the morphemes' numbers */
    Casings casings;
    Transducer *transducers;
    Numbers transducer_casings;
} Morphology;

typedef struct {
    uint32_t count, variant;
    uint32_t numbers[MAX_MORPHEMES + PADDING / sizeof(uint32_t)];
} Morphemes;

typedef struct {
    Morphemes morphemes;
    bool from_table;
    Text form;
    uint32_t marker; /* the case marker, or NONE */
    Form forms[2];   /* where `form` lies if it is not the word itself */
} Reading;

void morphology_load(Loader *loader, Morphology *morphology, const Search *searches,
                     uint32_t transducers, uint32_t sources);

bool read_word(const Morphology *morphology, Text word, Lattice *lattice, Reading *reading);

/* Writes the word from the reversed table or a transducer, at most MAX_WORD_BYTES + 1.
 * Returns its size, or 0 where the morphemes are to be joined plainly. */
size_t spell(const Morphology *morphology, const Morphemes *morphemes, Lattice *lattice,
             uint8_t *out);

static inline uint32_t morpheme_number(const Morphology *morphology, Kind role, Text letters) {
    return textmap_get(&morphology->morpheme_numbers, role, letters);
}

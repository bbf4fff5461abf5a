/* Cutting text into chunks at white space, and a chunk into units. Mirrors core/pretokenize.py. */
#pragma once

#include "vocabulary.h"

typedef enum { SINGLE, RIGHT_TO_LEFT, LEFT_TO_RIGHT, LEARNED, DIGIT_MODES } DigitMode;

typedef struct {
    Numbers range_starts, range_classes;
    uint8_t *basic_classes; /* one for each code point of the basic plane */
    DigitMode digits;
    TextMap clitics, elisions; /* to a row of ids, and to an id */
    bool has_clusters, has_ascii_letters;
} Scanner;

void scanner_load(Loader *loader, Scanner *scanner, DigitMode digits, Texts clitics,
                  const Vocabulary *vocabulary);

/* Whether the first character of a text forms a cluster with the one before it. */
bool clings(const Scanner *scanner, Text text);

typedef struct {
    Kind kind;
    Text text;
} Unit;

/* Gives the units of `rest` one at a time. Start it with the first three fields. */
typedef struct {
    const Scanner *scanner;
    Text rest;
    bool surrogates_are_valid;
    uint8_t previous_class;
    /* What is left of a run that is being cut: */
    Kind run_kind;
    size_t run_bytes, run_characters;
} Units;

Unit next_unit(Units *units);

/* The first run of letters in a short chunk, which on its own would be one word. It may be empty.
 */
Text first_word(const Scanner *scanner, Text chunk);

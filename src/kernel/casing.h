/* Capitals, by the maps in the file. Mirrors core/casing.py. */
#pragma once

#include "loader.h"

/* Code points in pages of 256. Where a page or a value is missing, the letter stays. */
typedef struct {
    uint32_t *pages[(MAX_CODE_POINT >> 8) + 1];
} CaseMap;

typedef struct {
    CaseMap to_small, to_capital;
} Casing;

typedef struct {
    uint32_t count;
    Casing *casings;
} Casings;

/* A word as morphology may know it, and the case marker that gives the word back. */
typedef struct {
    uint32_t marker;
    size_t size;
    uint8_t bytes[MAX_WORD_BYTES + PADDING];
} Form;

static inline Text text_of(const Form *form) { return (Text){form->bytes, form->size}; }

Casings casings_load(Loader *loader);

/* The forms, at most two, that a word of at most MAX_WORD_CHARACTERS may stand for. */
unsigned small_forms(Casings casings, uint32_t casing, Text word, Form *forms);

/* Writes at most four bytes for each of the form's, and returns their end. */
uint8_t *recase(Casings casings, uint32_t marker, Text form, uint8_t *out);

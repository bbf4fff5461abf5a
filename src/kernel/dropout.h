/* Other encodings of the same text. Mirrors core/dropout.py. */
#pragma once

#include "memory.h"
#include "model.h"

typedef struct {
    uint64_t chance, seed, stride;
} Dropout;

/* Appends an encoding of the text at `position` of a call. False if memory ran out. */
bool sample(const Model *model, Dropout dropout, size_t position, const uint32_t *ids, size_t count,
            Buffer *out);

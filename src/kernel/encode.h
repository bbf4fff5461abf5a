/* Text to ids. Mirrors core/encoder.py. */
#pragma once

#include "keeper.h"
#include "memory.h"
#include "model.h"

/* One thread's state. Zero it, and set the first four fields. */
typedef struct {
    const Model *model;
    Keeper *keeper;
    bool (*should_stop)(void *); /* asked now and then, if given */
    void *context;

    Hold hold; /* an idle encoder should hold no cache, which would outlive its replacement */
    Buffer ids, utf8;
    size_t unasked_bytes;
    bool has_surrogates, spaced;
    unsigned takes, follows; /* of the first and the last token of what was added last */
    Lattice lattice;
} Encoder;

/* Appends to `encoder->ids`. False if memory ran out or it was told to stop. */
bool encode_part(Encoder *encoder, Part part);

void encoder_free(Encoder *encoder);

static inline size_t id_count(const Buffer *ids) { return ids->size / sizeof(uint32_t); }

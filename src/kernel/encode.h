/* Text to ids. Mirrors engines/encoder.py. */
#pragma once

#include "cache.h"
#include "memory.h"
#include "model.h"

/* Bytes, the code points of a Python string at their width, or one id. */
typedef enum { RAW_BYTES = 0, LATIN1 = 1, UCS2 = 2, UCS4 = 4, ONE_ID = 8 } Encoding;

typedef struct {
    Encoding encoding;
    const void *data;
    size_t length; /* or the id */
} Part;

/* One thread's state. Zero it, and set the first four fields. */
typedef struct {
    const Model *model;
    Cache *cache;
    bool (*should_stop)(void *); /* asked now and then, if given */
    void *context;

    Buffer ids, utf8;
    size_t unasked_bytes;
    bool has_surrogates, spaced;
    unsigned follows;
    Lattice lattice;
} Encoder;

/* Appends to `encoder->ids`. False if memory ran out or it was told to stop. */
bool encode_part(Encoder *encoder, Part part);

void encoder_free(Encoder *encoder);

static inline size_t id_count(const Buffer *ids) { return ids->size / sizeof(uint32_t); }

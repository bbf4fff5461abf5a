/* The passes over every byte of a text. Each has a portable form, which is the other's check. */
#pragma once

#include "base.h"

/* Bytes, the code points of a Python string at their width, or one id. */
typedef enum { RAW_BYTES = 0, LATIN1 = 1, UCS2 = 2, UCS4 = 4, ONE_ID = 8 } Encoding;

typedef struct {
    Encoding encoding;
    const void *data;
    size_t length; /* or the id */
} Part;

enum { BLOCK_BYTES = 64 };

/* Where the search for cuts has come to. Start it with `text`, which is padded with spaces. */
typedef struct {
    Text text;
    size_t block;
    uint64_t after_space, after_lone_blank; /* of the block's first byte */
} Cutting;

typedef struct {
    /* Returns the end. It may write up to PADDING bytes more. */
    uint8_t *(*to_utf8)(Part part, uint8_t *out, bool *has_surrogates);
    /* Writes where chunks and runs of white space end, until it has `enough` or the text is done.
     * A single blank is no run: it stays in front of its chunk. Returns the count, and may write
     * up to BLOCK_BYTES more than `enough`. */
    size_t (*find_cuts)(Cutting *cutting, size_t *cuts, size_t enough);
} Scan;

Scan choose_scan(bool simd);

static inline bool is_space(uint32_t code) { return (code == ' ') | (code - '\t' <= '\r' - '\t'); }

/* Which characters each token stands for. Mirrors core/offsets.py. */
#pragma once

#include "alignment.h"
#include "decode.h"

typedef struct {
    size_t start, end;
} Span;

/* `ids` are those of a text that starts at `at`. False if memory ran out. */
bool find_spans(Decoder *decoder, Plain plain, const uint32_t *ids, size_t count, size_t at,
                Span *spans);

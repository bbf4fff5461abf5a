/* Large tables and growing buffers. Running out of memory is reported, never fatal. */
#pragma once

#include "base.h"

/* Zeroed and aligned to a cache line, or NULL. */
void *table_allocate(size_t size);
void table_free(void *table, size_t size);

typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
} Buffer;

bool buffer_grow(Buffer *buffer, size_t more);
void buffer_free(Buffer *buffer);

/* Makes room for `more` bytes after the buffer's size. */
static inline bool buffer_reserve(Buffer *buffer, size_t more) {
    assert(buffer->size <= buffer->capacity);
    return LIKELY(buffer->capacity - buffer->size >= more) || buffer_grow(buffer, more);
}

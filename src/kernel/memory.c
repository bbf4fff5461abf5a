#include "memory.h"

#include <stdlib.h>

#include "system.h"

static bool is_mapped(size_t size) { return size >= HUGE_PAGE && !MORPHPIECE_SANITIZE; }

void *table_allocate(size_t size) {
    void *table = is_mapped(size) ? map_pages(size) : allocate_aligned(MAX(size, 1));
    if (!table) return NULL;
    if (!is_mapped(size)) return memset(table, 0, size);
    ask_for_huge_pages(table, size);
    return table;
}

void table_free(void *table, size_t size) {
    if (!is_mapped(size)) {
        free_aligned(table);
    } else if (table) {
        unmap_pages(table, size);
    }
}

bool buffer_grow(Buffer *buffer, size_t more) {
    if (more > SIZE_MAX / 4 - buffer->size) return false;
    size_t capacity = buffer->size + more + buffer->capacity / 2;
    uint8_t *bytes = realloc(buffer->bytes, capacity);
    if (!bytes) return false;
    ask_for_huge_pages(bytes, capacity);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    return true;
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){0};
}

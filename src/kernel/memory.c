#define _DEFAULT_SOURCE
#include "memory.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, PAGE = 4096, HUGE_PAGE = 2 << 20 };

/* Huge pages spare most page faults and TLB misses. */
static void ask_for_huge_pages(void *start, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t into_page = (uintptr_t)start % PAGE;
    if (size >= HUGE_PAGE)
        madvise((void *)((uintptr_t)start - into_page), size + into_page, MADV_HUGEPAGE);
#else
    (void)start, (void)size;
#endif
}

void *table_allocate(size_t size) {
    void *table;
    if (size < HUGE_PAGE || MORPHPIECE_SANITIZE) {
        return posix_memalign(&table, CACHE_LINE, size ? size : 1) ? NULL : memset(table, 0, size);
    }
    table = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (table == MAP_FAILED) return NULL;
    ask_for_huge_pages(table, size);
    return table;
}

void table_free(void *table, size_t size) {
    if (size < HUGE_PAGE || MORPHPIECE_SANITIZE) {
        free(table);
    } else if (table) {
        munmap(table, size);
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

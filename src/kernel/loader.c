#include "loader.h"

#include <stdio.h>
#include <stdlib.h>

#include "memory.h"

/* Offsets in bytes stay within 32 bits. */
enum { MAX_VALUES = 1 << 29 };

enum { BLOCK_BYTES = MORPHPIECE_SANITIZE ? 0 : 16 << 20 }; /* whole huge pages */

struct Block {
    Block *next;
    uint8_t *bytes;
    size_t size, used;
};

void refuse(Loader *loader, const char *part) {
    loader->bad_part = part;
    longjmp(loader->failure, 1);
}

void *pool_allocate(Loader *loader, size_t size, size_t count) {
    if (count > SIZE_MAX / 2 / size) refuse(loader, NULL);
    size *= count;
    Block *block = loader->pool->blocks;
    if (!block || block->used + size >= block->size) {
        if (!(block = calloc(1, sizeof *block))) refuse(loader, NULL);
        block->next = loader->pool->blocks;
        loader->pool->blocks = block;
        block->size = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        if (!(block->bytes = table_allocate(block->size))) refuse(loader, NULL);
    }
    assert(block->used + size <= block->size);
    void *start = block->bytes + block->used;
    block->used += (size + 63) / 64 * 64;
    return start;
}

void pool_free(Pool *pool) {
    while (pool->blocks) {
        Block *block = pool->blocks;
        pool->blocks = block->next;
        table_free(block->bytes, block->size);
        free(block);
    }
}

static Array find_part(Loader *loader, const char *name, const char *part, size_t count,
                       uint64_t limit) {
    char wanted[96];
    snprintf(wanted, sizeof wanted, "%s%s%s", loader->prefix, name, part);
    for (size_t at = 0; at < loader->array_count; at++) {
        Array array = loader->arrays[at];
        if (strcmp(array.name, wanted) != 0) continue;
        require(loader, array.width == 1 || array.width == 2 || array.width == 4, name);
        require(loader, array.count < MAX_VALUES, name);
        require(loader, count == ANY_COUNT || count == array.count, name);
        if (array.count && limit < (uint64_t)1 << 8 * array.width) {
            uint32_t largest = 0;
            for (size_t i = 0; i < array.count; i++) {
                largest = value_at(array, i) > largest ? value_at(array, i) : largest;
            }
            require(loader, largest < limit, name);
        }
        return array;
    }
    refuse(loader, name);
}

static uint32_t *widened(Loader *loader, Array array) {
    uint32_t *values = ALLOCATE(loader, uint32_t, array.count + PADDING / sizeof(uint32_t));
    for (size_t at = 0; at < array.count; at++) values[at] = value_at(array, at);
    return values;
}

static Numbers load_starts(Loader *loader, const char *name) {
    Array lengths = find_part(loader, name, ".lengths", ANY_COUNT, MAX_VALUES);
    uint32_t *starts = ALLOCATE(loader, uint32_t, lengths.count + 1);
    uint64_t total = 0;
    for (size_t at = 0; at < lengths.count; at++) {
        total += value_at(lengths, at);
        starts[at + 1] = (uint32_t)total;
    }
    require(loader, total < MAX_VALUES, name);
    return (Numbers){(uint32_t)lengths.count, starts};
}

Array find_array(Loader *loader, const char *name, size_t count, uint64_t limit) {
    return find_part(loader, name, "", count, limit);
}

Numbers load_numbers(Loader *loader, const char *name, size_t count, uint64_t limit) {
    Array array = find_array(loader, name, count, limit);
    return (Numbers){(uint32_t)array.count, widened(loader, array)};
}

Rows load_rows(Loader *loader, const char *name, uint64_t limit) {
    Numbers starts = load_starts(loader, name);
    Array values = find_part(loader, name, ".values", starts.values[starts.count], limit);
    return (Rows){starts.count, starts.values, widened(loader, values)};
}

Texts load_texts(Loader *loader, const char *name) {
    Numbers starts = load_starts(loader, name);
    Array values = find_part(loader, name, ".values", starts.values[starts.count], 1 << 8);
    require(loader, values.width == 1, name);
    uint8_t *bytes = ALLOCATE(loader, uint8_t, values.count + PADDING);
    if (values.count) memcpy(bytes, values.values, values.count);
    return (Texts){starts.count, starts.values, bytes};
}

/* Copying a file's arrays, and checking each value in them. Mirrors io/arrays.py.
 *
 * A failed check or allocation jumps to `Loader.failure`. The pool then frees what was made.
 */
#pragma once

#include <setjmp.h>

#include "base.h"

typedef struct {
    const char *name;
    const void *values;
    size_t count, width;
} Array;

typedef struct Block Block;
typedef struct {
    Block *blocks;
} Pool;

typedef struct {
    const Array *arrays;
    size_t array_count;
    char prefix[32]; /* of the names that are looked up */
    Pool *pool;
    const char *bad_part; /* NULL if memory ran out */
    jmp_buf failure;
} Loader;

typedef struct {
    uint32_t count;
    uint32_t *values;
} Numbers;

/* Rows of numbers, or of bytes. Row `i` runs from `starts[i]` to `starts[i + 1]`. */
typedef struct {
    uint32_t count;
    uint32_t *starts, *values;
} Rows;

typedef struct {
    uint32_t count;
    uint32_t *starts;
    uint8_t *bytes;
} Texts;

#define ANY_COUNT SIZE_MAX
#define ALLOCATE(loader, type, count) ((type *)pool_allocate(loader, sizeof(type), count))

void *pool_allocate(Loader *loader, size_t size, size_t count);
void pool_free(Pool *pool);

_Noreturn void refuse(Loader *loader, const char *part);

static inline void require(Loader *loader, bool condition, const char *part) {
    if (UNLIKELY(!condition)) refuse(loader, part);
}

/* Exactly `count` values, each below `limit`. The array is checked and not copied. */
Array find_array(Loader *loader, const char *name, size_t count, uint64_t limit);
Numbers load_numbers(Loader *loader, const char *name, size_t count, uint64_t limit);
Rows load_rows(Loader *loader, const char *name, uint64_t limit);
Texts load_texts(Loader *loader, const char *name);

static inline uint32_t value_at(Array array, size_t at) {
    assert(at < array.count);
    return array.width == 1   ? ((const uint8_t *)array.values)[at]
           : array.width == 2 ? ((const uint16_t *)array.values)[at]
                              : ((const uint32_t *)array.values)[at];
}

static inline uint32_t row_length(Rows rows, uint32_t row) {
    assert(row < rows.count);
    return rows.starts[row + 1] - rows.starts[row];
}

static inline Text text_at(Texts texts, uint32_t row) {
    assert(row < texts.count);
    return (Text){texts.bytes + texts.starts[row], texts.starts[row + 1] - texts.starts[row]};
}

/* Encoding many parts into one array, on several threads. */
#pragma once

#include "encode.h"

typedef struct {
    const Model *model;
    Keeper *keeper;
    const Part *parts;
    size_t count, length; /* of the parts, and of all their text */
    size_t threads;
    bool (*is_interrupted)(void *); /* asked now and then, on the calling thread only */
    void *context;
    int64_t *ends; /* gets where each part's ids end */
    Buffer ids;
} Batch;

/* False if memory ran out or the batch was interrupted. */
bool encode_batch(Batch *batch);

/* A new word waits on memory at each step of its reading. Here many take each step together, so
 * that they wait only once. These are hints to the processor, and change no result. */
#pragma once

#include "cache.h"
#include "model.h"

enum { FORESEEN_CHUNKS = 32 };

void foresee(const Model *model, const Cache *cache, const Text *chunks, size_t count);

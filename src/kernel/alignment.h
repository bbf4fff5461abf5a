/* Lining a word up with its morphemes. Mirrors core/alignment.py. */
#pragma once

#include "base.h"

/* A letter without its case and accents. */
typedef uint32_t (*Plain)(uint32_t code);

/* Writes the character at which each morpheme ends. The morphemes are bare. No text has over
 * MAX_UNIT_BYTES. */
void align(Plain plain, Text word, const Text *morphemes, uint32_t count, uint32_t *ends);

/* Cutting a unit into pieces. Mirrors core/fallback.py. */
#pragma once

#include "pretokenize.h"

/* These write at most one id for each byte, and return their end. */
uint32_t *encode_pieces(const Vocabulary *vocabulary, const Scanner *scanner, Unit unit,
                        uint32_t *out);
uint32_t *encode_bytes(const Vocabulary *vocabulary, Text text, uint32_t *out);

enum { MAX_PIECES = 640 };

/* The same for up to LOCKSTEP units, whose ids go end to end. With a byte more for each, their
 * sizes add up to at most MAX_PIECES. */
void encode_all_pieces(const Vocabulary *vocabulary, const Scanner *scanner, const Unit *units,
                       size_t count, uint32_t *out, uint32_t **ends);

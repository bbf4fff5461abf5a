/* Each scheme thins the starts of a unit's characters out to its pieces'. */
#include "fallback.h"

enum { UNKNOWN_COST = 1 << 16 };

typedef struct {
    const Vocabulary *vocabulary;
    Kind kind;
    Text unit;
    uint32_t count;
    uint16_t starts[MAX_UNIT_BYTES + 1];
} Pieces;

/* The token that the pieces from `first` to before `end` spell together. */
static inline uint32_t joined_id(const Pieces *pieces, uint32_t first, uint32_t end) {
    assert(first < end && end <= pieces->count);
    Text text = slice(pieces->unit, pieces->starts[first], pieces->starts[end]);
    if (text.size > pieces->vocabulary->longest_piece) return NONE;
    Kind kind = pieces->starts[first] ? continued(pieces->kind) : pieces->kind;
    return token_id(pieces->vocabulary, kind, text);
}

static void keep_clusters(Pieces *pieces, const Scanner *scanner) {
    uint32_t kept = 0;
    for (uint32_t first = 0, end; first < pieces->count; first = end) {
        end = first + 1;
        while (end < pieces->count &&
               clings(scanner, slice(pieces->unit, pieces->starts[end], pieces->unit.size)))
            end++;
        bool has_token = end > first + 1 && joined_id(pieces, first, end) != NONE;
        for (uint32_t at = has_token ? end : first + 1; at <= end; at++)
            pieces->starts[++kept] = pieces->starts[at];
    }
    pieces->count = kept;
}

static void merge_pairs(Pieces *pieces) {
    uint32_t ranks[MAX_UNIT_BYTES];
    for (uint32_t at = 0; at + 1 < pieces->count; at++) ranks[at] = joined_id(pieces, at, at + 2);
    while (pieces->count > 1) {
        uint64_t best = UINT64_MAX;
        for (uint32_t at = 0; at + 1 < pieces->count; at++) {
            best = MIN(best, (uint64_t)ranks[at] << 32 | at);
        }
        if (best >> 32 == NONE) return;
        uint32_t merged = (uint32_t)best;
        pieces->count--;
        for (uint32_t at = merged + 1; at <= pieces->count; at++) {
            pieces->starts[at] = pieces->starts[at + 1];
            if (at + 1 < pieces->count) ranks[at] = ranks[at + 1];
        }
        if (merged) ranks[merged - 1] = joined_id(pieces, merged - 1, merged + 1);
        if (merged + 1 < pieces->count) ranks[merged] = joined_id(pieces, merged, merged + 2);
    }
}

static void take_longest(Pieces *pieces) {
    uint32_t taken = 0;
    for (uint32_t first = 0, end; first < pieces->count; first = end) {
        end = pieces->count;
        while (end > first + 1 && joined_id(pieces, first, end) == NONE) end--;
        pieces->starts[++taken] = pieces->starts[end];
    }
    pieces->count = taken;
}

static void take_likeliest(Pieces *pieces) {
    uint32_t costs[MAX_UNIT_BYTES + 1] = {0};
    uint16_t firsts[MAX_UNIT_BYTES + 1], ends[MAX_UNIT_BYTES + 1];
    for (uint32_t end = 1; end <= pieces->count; end++) {
        costs[end] = NONE;
        for (uint32_t first = 0; first < end; first++) {
            uint32_t id = joined_id(pieces, first, end);
            if (id == NONE && first + 1 < end) continue;
            uint32_t cost = id == NONE ? UNKNOWN_COST : pieces->vocabulary->costs.values[id];
            if (costs[first] + cost < costs[end]) {
                costs[end] = costs[first] + cost;
                firsts[end] = (uint16_t)first;
            }
        }
    }
    uint32_t taken = 0;
    for (uint32_t end = pieces->count; end; end = firsts[end]) ends[taken++] = pieces->starts[end];
    for (uint32_t at = 1; at <= taken; at++) pieces->starts[at] = ends[taken - at];
    pieces->count = taken;
}

uint32_t *encode_pieces(const Vocabulary *vocabulary, const Scanner *scanner, Unit whole,
                        uint32_t *out) {
    const Kind kind = whole.kind;
    const Text unit = whole.text;
    assert(unit.size && unit.size <= MAX_UNIT_BYTES);
    if ((*out = token_id(vocabulary, kind, unit)) != NONE) return out + 1;
    Pieces pieces;
    pieces.vocabulary = vocabulary;
    pieces.kind = kind;
    pieces.unit = unit;
    pieces.count = character_starts(unit, pieces.starts, MAX_UNIT_BYTES);
    if (scanner->has_clusters && pieces.count < unit.size) keep_clusters(&pieces, scanner);
    switch (vocabulary->fallback) {
        case WORDPIECE: take_longest(&pieces); break;
        case UNIGRAM: take_likeliest(&pieces); break;
        default: merge_pairs(&pieces);
    }
    assert(pieces.starts[0] == 0 && pieces.starts[pieces.count] == unit.size);
    for (uint32_t at = 0; at < pieces.count; at++) {
        if ((*out = joined_id(&pieces, at, at + 1)) != NONE) {
            out++;
        } else {
            out = encode_bytes(vocabulary, slice(unit, pieces.starts[at], pieces.starts[at + 1]),
                               out);
        }
    }
    return out;
}

uint32_t *encode_bytes(const Vocabulary *vocabulary, Text text, uint32_t *out) {
    for (size_t at = 0; at < text.size; at++) *out++ = vocabulary->bytes[text.bytes[at]];
    return out;
}

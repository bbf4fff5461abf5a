/* Each scheme thins the starts of a unit's characters out to its pieces'. */
#include "fallback.h"

enum { UNKNOWN_COST = 1 << 16 };

typedef struct {
    const Vocabulary *vocabulary;
    Kind kind;
    Text unit;
    uint32_t count;
    uint16_t starts[MAX_UNIT_BYTES + 1];
    uint32_t ids[MAX_UNIT_BYTES]; /* NONE unless the scheme has found it already */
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

static inline uint32_t pair_id(const Pieces *pieces, uint32_t first) {
    const uint8_t *start = pieces->unit.bytes + pieces->starts[first];
    if (pieces->kind != STEM || pieces->starts[first + 2] - pieces->starts[first] != 2 ||
        (start[0] | start[1]) >= ASCII)
        return joined_id(pieces, first, first + 2);
    return pieces->vocabulary->ascii_pairs[first != 0][start[0]][start[1]];
}

/* Merged pieces are unlinked and not moved, so that each search for the best has one length. */
static void merge_pairs(Pieces *pieces) {
    const uint32_t count = pieces->count;
    uint32_t ranks[MAX_UNIT_BYTES];
    uint16_t before[MAX_UNIT_BYTES + 1], after[MAX_UNIT_BYTES];
    for (uint32_t at = 0; at < count; at++) {
        before[at + 1] = (uint16_t)at;
        after[at] = (uint16_t)(at + 1);
    }
    for (uint32_t at = 0; at + 1 < count; at++) ranks[at] = pair_id(pieces, at);
    for (;;) {
        uint64_t best = UINT64_MAX;
        for (uint32_t at = 0; at + 1 < count; at++)
            best = MIN(best, (uint64_t)ranks[at] << 32 | at);
        if (best >> 32 == NONE) break;
        uint32_t first = (uint32_t)best, end = after[after[first]];
        pieces->ids[first] = ranks[first];
        ranks[after[first]] = NONE;
        after[first] = (uint16_t)end;
        before[end] = (uint16_t)first;
        if (first) ranks[before[first]] = joined_id(pieces, before[first], end);
        ranks[first] = end < count ? joined_id(pieces, first, after[end]) : NONE;
    }
    pieces->count = 0;
    for (uint32_t at = 0; at < count; at = after[at]) {
        pieces->ids[pieces->count] = pieces->ids[at];
        pieces->starts[++pieces->count] = pieces->starts[after[at]];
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
    memset(pieces.ids, 0xFF, pieces.count * sizeof *pieces.ids);
    switch (vocabulary->fallback) {
        case WORDPIECE: take_longest(&pieces); break;
        case UNIGRAM: take_likeliest(&pieces); break;
        default: merge_pairs(&pieces);
    }
    assert(pieces.starts[0] == 0 && pieces.starts[pieces.count] == unit.size);
    for (uint32_t at = 0; at < pieces.count; at++) {
        if ((*out = pieces.ids[at]) != NONE || (*out = joined_id(&pieces, at, at + 1)) != NONE) {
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

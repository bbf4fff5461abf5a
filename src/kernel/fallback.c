/* Each scheme thins the starts of a unit's characters out to its pieces'. */
#include "fallback.h"

enum { UNKNOWN_COST = 1 << 16 };

typedef struct {
    const Vocabulary *vocabulary;
    Kind kind;
    Text unit;
    uint32_t count;
    uint16_t *starts;
    uint32_t *ids; /* NONE unless the scheme has found it already */
    /* For BPE. Merged pieces are unlinked and not moved. A rank is the id of a pair. */
    uint16_t *before, *after;
    uint32_t *ranks;
} Pieces;

/* Where the arrays of several units lie, end to end. */
typedef struct {
    uint16_t starts[MAX_PIECES], before[MAX_PIECES], after[MAX_PIECES];
    uint32_t ids[MAX_PIECES], ranks[MAX_PIECES];
} Arrays;

static inline Text joined(const Pieces *pieces, uint32_t first, uint32_t end) {
    assert(first < end && end <= pieces->count);
    return slice(pieces->unit, pieces->starts[first], pieces->starts[end]);
}

static inline Kind kind_at(const Pieces *pieces, uint32_t at) {
    return pieces->starts[at] ? continued(pieces->kind) : pieces->kind;
}

/* The token that the pieces from `first` to before `end` spell together. */
static inline uint32_t joined_id(const Pieces *pieces, uint32_t first, uint32_t end) {
    Text text = joined(pieces, first, end);
    if (text.size > pieces->vocabulary->longest_piece) return NONE;
    return token_id(pieces->vocabulary, kind_at(pieces, first), text);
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

/* A pair that may be a token, and where its rank goes. */
typedef struct {
    uint64_t key;
    Text text;
    uint32_t *rank;
} Question;

/* These three add to a list of questions, and return its end. */

static inline Question *ask(Pieces *pieces, uint32_t first, uint32_t end, Question *next) {
    Text text = joined(pieces, first, end);
    *next = (Question){text_key(kind_at(pieces, first), text), text, &pieces->ranks[first]};
    *next->rank = NONE;
    return next + (!filter_lacks(pieces->vocabulary->keys, next->key) &
                   (text.size <= pieces->vocabulary->longest_piece));
}

static Question *ask_all_pairs(Pieces *pieces, Question *next) {
    for (uint32_t at = 0; at < pieces->count; at++) {
        pieces->before[at + 1] = (uint16_t)at;
        pieces->after[at] = (uint16_t)(at + 1);
    }
    for (uint32_t at = 0; at + 1 < pieces->count; at++) {
        Text pair = joined(pieces, at, at + 2);
        if (pieces->kind != STEM || pair.size != 2 || (pair.bytes[0] | pair.bytes[1]) >= ASCII)
            next = ask(pieces, at, at + 2, next);
        else
            pieces->ranks[at] =
                pieces->vocabulary->ascii_pairs[at != 0][*pair.bytes][pair.bytes[1]];
    }
    return next;
}

static Question *merge(Pieces *pieces, uint32_t first, Question *next) {
    uint16_t *before = pieces->before, *after = pieces->after;
    uint32_t end = after[after[first]];
    pieces->ids[first] = pieces->ranks[first];
    pieces->ranks[first] = pieces->ranks[after[first]] = NONE;
    after[first] = (uint16_t)end;
    before[end] = (uint16_t)first;
    if (first) next = ask(pieces, before[first], end, next);
    return end < pieces->count ? ask(pieces, first, after[end], next) : next;
}

static void answer(const TextMap *ids, const Question *questions, const Question *end) {
    for (const Question *each = questions; each < end; each++) prefetch(home_slot(ids, each->key));
    for (const Question *each = questions; each < end; each++) {
        const TextSlot *slot = find_slot(ids, each->key, each->text);
        *each->rank = slot->key ? slot->value : NONE;
    }
}

static uint32_t best_pair(const Pieces *pieces) {
    uint64_t best = UINT64_MAX;
    for (uint32_t at = 0; at + 1 < pieces->count; at++)
        best = MIN(best, (uint64_t)pieces->ranks[at] << 32 | at);
    return best >> 32 == NONE ? NONE : (uint32_t)best;
}

static void close_up(Pieces *pieces) {
    uint32_t count = pieces->count;
    pieces->count = 0;
    for (uint32_t at = 0; at < count; at = pieces->after[at]) {
        pieces->ids[pieces->count] = pieces->ids[at];
        pieces->starts[++pieces->count] = pieces->starts[pieces->after[at]];
    }
}

/* Each merge waits for the ranks that the one before has changed, so the units take turns. */
static void merge_pairs(const Vocabulary *vocabulary, Pieces *units, size_t count) {
    Question questions[MAX_UNIT_BYTES + 2 * LOCKSTEP], *end = questions;
    Pieces *merging[LOCKSTEP];
    for (size_t at = 0; at < count; at++) {
        end = ask_all_pairs(merging[at] = &units[at], end);
        if (end < questions + 2 * LOCKSTEP) continue;
        answer(&vocabulary->ids, questions, end);
        end = questions;
    }
    for (size_t going; count; count = going) {
        answer(&vocabulary->ids, questions, end);
        end = questions;
        going = 0;
        for (size_t at = 0; at < count; at++) {
            uint32_t first = best_pair(merging[at]);
            if (first == NONE)
                close_up(merging[at]);
            else
                end = merge(merging[going++] = merging[at], first, end);
        }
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

/* Its characters, or the whole unit if that is a token. */
static void start_pieces(Pieces *pieces, const Scanner *scanner) {
    Text unit = pieces->unit;
    assert(unit.size <= MAX_UNIT_BYTES);
    if (unit.size && (*pieces->ids = token_id(pieces->vocabulary, pieces->kind, unit)) != NONE) {
        pieces->count = 1;
        pieces->starts[0] = 0;
        pieces->starts[1] = (uint16_t)unit.size;
        return;
    }
    pieces->count = character_starts(unit, pieces->starts, MAX_UNIT_BYTES);
    if (scanner->has_clusters && pieces->count < unit.size) keep_clusters(pieces, scanner);
    memset(pieces->ids, 0xFF, pieces->count * sizeof *pieces->ids);
}

static uint32_t *write_ids(const Pieces *pieces, uint32_t *out) {
    assert(pieces->starts[0] == 0 && pieces->starts[pieces->count] == pieces->unit.size);
    for (uint32_t at = 0; at < pieces->count; at++) {
        if ((*out = pieces->ids[at]) != NONE || (*out = joined_id(pieces, at, at + 1)) != NONE)
            prefetch(&pieces->vocabulary->tokens[*out++]);
        else
            out = encode_bytes(pieces->vocabulary, joined(pieces, at, at + 1), out);
    }
    return out;
}

void encode_all_pieces(const Vocabulary *vocabulary, const Scanner *scanner, const Unit *units,
                       size_t count, uint32_t *out, uint32_t **ends) {
    assert(count <= LOCKSTEP);
    Arrays arrays;
    Pieces all[LOCKSTEP];
    for (size_t at = 0, used = 0; at < count; used += units[at++].text.size + 1) {
        assert(used + units[at].text.size < MAX_PIECES);
        all[at] = (Pieces){.vocabulary = vocabulary,
                           .kind = units[at].kind,
                           .unit = units[at].text,
                           .starts = arrays.starts + used,
                           .ids = arrays.ids + used,
                           .before = arrays.before + used,
                           .after = arrays.after + used,
                           .ranks = arrays.ranks + used};
        start_pieces(&all[at], scanner);
        if (vocabulary->fallback == WORDPIECE) take_longest(&all[at]);
        if (vocabulary->fallback == UNIGRAM) take_likeliest(&all[at]);
    }
    if (vocabulary->fallback == BPE) merge_pairs(vocabulary, all, count);
    for (size_t at = 0; at < count; at++) ends[at] = out = write_ids(&all[at], out);
}

uint32_t *encode_pieces(const Vocabulary *vocabulary, const Scanner *scanner, Unit unit,
                        uint32_t *out) {
    assert(unit.text.size);
    if ((*out = token_id(vocabulary, unit.kind, unit.text)) != NONE) return out + 1;
    uint32_t *end;
    encode_all_pieces(vocabulary, scanner, &unit, 1, out, &end);
    return end;
}

uint32_t *encode_bytes(const Vocabulary *vocabulary, Text text, uint32_t *out) {
    for (size_t at = 0; at < text.size; at++) *out++ = vocabulary->bytes[text.bytes[at]];
    return out;
}

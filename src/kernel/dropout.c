#include "dropout.h"

#define GOLDEN 0x9E3779B97F4A7C15u

typedef struct {
    const Model *model;
    uint64_t chance, state;
} Sampler;

static inline uint64_t scrambled(uint64_t value) {
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9u;
    value = (value ^ value >> 27) * 0x94D049BB133111EBu;
    return value ^ value >> 31;
}

static inline uint64_t draw(Sampler *sampler) { return scrambled(sampler->state += GOLDEN) >> 32; }

static inline size_t draw_below(Sampler *sampler, size_t limit) {
    return (size_t)(draw(sampler) * limit >> 32);
}

static inline bool happens(Sampler *sampler) { return draw(sampler) < sampler->chance; }

/* Where a text may be cut: before each character but the first that does not cling. */
static uint32_t find_places(const Scanner *scanner, Text text, uint16_t *places) {
    uint32_t characters = character_starts(text, places, MAX_UNIT_BYTES), count = 0;
    for (uint32_t at = 1; at < characters; at++) {
        if (!clings(scanner, slice(text, places[at], text.size))) places[count++] = places[at];
    }
    return count;
}

/* Writes the token in smaller pieces, at most one for each byte. Returns their end, or NULL. */
static uint32_t *cut(Sampler *sampler, uint32_t id, uint32_t *out) {
    const Vocabulary *vocabulary = &sampler->model->vocabulary;
    const Scanner *scanner = &sampler->model->scanner;
    Token token = vocabulary->tokens[id];
    if (token.kind != STEM && token.kind != CONTINUATION) return NULL;
    Text text = text_at(vocabulary->texts, id);
    uint16_t places[MAX_UNIT_BYTES + 1];
    uint32_t count = find_places(scanner, text, places), ids[MAX_UNIT_BYTES];
    for (size_t tried = 0, first = draw_below(sampler, count); tried < count; tried++) {
        size_t place = places[(first + tried) % count];
        Unit left = {token.kind, slice(text, 0, place)};
        Unit right = {CONTINUATION, slice(text, place, text.size)};
        uint32_t *end = encode_pieces(vocabulary, scanner, left, ids);
        end = encode_pieces(vocabulary, scanner, right, end);
        bool fits = vocabulary->tokens[end[-1]].follows == token.follows;
        for (const uint32_t *piece = ids; piece < end; piece++)
            fits &= vocabulary->tokens[*piece].kind != BYTE;
        if (!fits) continue;
        for (const uint32_t *piece = ids; piece < end; piece++) {
            uint32_t *after = happens(sampler) ? cut(sampler, *piece, out) : NULL;
            if (!after) *out = *piece;
            out = after ? after : out + 1;
        }
        return out;
    }
    return NULL;
}

static inline uint32_t *copy(const uint32_t *id, const uint32_t *end, uint32_t *out) {
    while (id < end) *out++ = *id++;
    return out;
}

static uint32_t *drop_word(Sampler *sampler, const uint32_t *ids, size_t count, uint32_t *out) {
    uint32_t pieces[MAX_UNIT_BYTES];
    for (size_t tried = 0, first = draw_below(sampler, count); tried < count; tried++) {
        const uint32_t *id = ids + (first + tried) % count, *end = cut(sampler, *id, pieces);
        if (end) return copy(id + 1, ids + count, copy(pieces, end, copy(ids, id, out)));
    }
    return copy(ids, ids + count, out);
}

bool sample(const Model *model, Dropout dropout, size_t position, const uint32_t *ids, size_t count,
            Buffer *out) {
    const Token *tokens = model->vocabulary.tokens;
    Sampler sampler = {model, dropout.chance, scrambled(dropout.seed + position * dropout.stride)};
    for (size_t at = 0; at < count; at++)
        sampler.state = ((sampler.state ^ sampler.state >> 29 ^ ids[at]) + 1) * GOLDEN;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && goes_on_word(tokens[ids[end - 1]].kind, tokens[ids[end]].kind)) end++;
        if (!buffer_reserve(out, (end - start + MAX_UNIT_BYTES) * sizeof *ids)) return false;
        uint32_t *at = (uint32_t *)(out->bytes + out->size);
        bool is_dropped = tokens[ids[start]].kind <= CONTINUATION && happens(&sampler);
        at = is_dropped ? drop_word(&sampler, ids + start, end - start, at)
                        : copy(ids + start, ids + end, at);
        out->size = (size_t)((uint8_t *)at - out->bytes);
    }
    return true;
}

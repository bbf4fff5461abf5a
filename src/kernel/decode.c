#include "decode.h"

/* A space, and a word of the longest in capitals of four bytes. */
enum { MAX_SETTLED_BYTES = 1 + 4 * MAX_UNIT_BYTES + PADDING };
enum { AHEAD = 64 }; /* how many ids are looked over at a time */

#define NEVER_PLAIN                                                                       \
    (BIT(PREFIX) | BIT(SPECIAL) | BIT(JOINT) | BIT(VARIANT) | BIT(CASE) | BIT(NO_SPACE) | \
     BIT(SURROGATE))

/* A plain token is just copied. The first of several in a word is not plain. */
static inline bool is_plain(Kind kind, Kind next) {
    return !((NEVER_PLAIN & BIT(kind)) | (NEXT_IN_WORD[kind] & BIT(next)));
}

static inline uint8_t *join(const Vocabulary *vocabulary, const Word *word, uint8_t *out) {
    for (uint32_t at = 0; at < word->count; at++)
        out = append(out, text_at(vocabulary->texts, word->ids[at]));
    return out;
}

/* False if one of the morphemes in the joined letters is unknown. */
static bool find_morphemes(const Model *model, const Word *word, Text joined,
                           Morphemes *morphemes) {
    const Vocabulary *vocabulary = &model->vocabulary;
    morphemes->count = 0;
    morphemes->variant = word->variant;
    for (uint32_t at = 0; at < word->count;) {
        Kind kind = vocabulary->tokens[word->ids[at]].kind;
        size_t size = 0;
        do {
            size += text_at(vocabulary->texts, word->ids[at++]).size;
        } while (at < word->count && vocabulary->tokens[word->ids[at]].kind == CONTINUATION);
        uint32_t number = morpheme_number(
            &model->morphology.lookup, kind == CONTINUATION ? STEM : kind, slice(joined, 0, size));
        if (number == NONE) return false;
        assert(morphemes->count < MAX_MORPHEMES);
        morphemes->numbers[morphemes->count++] = number;
        joined = slice(joined, size, joined.size);
    }
    return true;
}

static uint8_t *spell_word(Decoder *decoder, const Word *word, uint8_t *out) {
    const Model *model = decoder->model;
    uint8_t joined[MAX_UNIT_BYTES + PADDING], spelled[MAX_WORD_BYTES + PADDING];
    Text form = {joined, (size_t)(join(&model->vocabulary, word, joined) - joined)};
    assert(form.size <= MAX_UNIT_BYTES);
    Morphemes morphemes;
    size_t size;
    if (word->morphemes > 1 && find_morphemes(model, word, form, &morphemes) &&
        (size = spell(&model->morphology, &morphemes, &decoder->lattice, spelled))) {
        form = (Text){spelled, size};
    }
    return word->marker == NONE ? append(out, form)
                                : recase(model->morphology.casings, word->marker, form, out);
}

static inline uint32_t hash_on(uint32_t hash, uint32_t id) { return (hash + id) * 0x9E3779B1u; }

static inline Spelling *spelling_slot(Decoder *decoder, uint32_t hash) {
    return &decoder->spellings[(uint64_t)hash * REMEMBERED_WORDS >> 32];
}

/* Fetches the texts of some ids and the spellings of their words, with no branch to mispredict. */
static const uint32_t *look_ahead(Decoder *decoder, const uint32_t *id, const uint32_t *end) {
    const Vocabulary *vocabulary = &decoder->model->vocabulary;
    for (uint32_t hash = 0, is_split = 0, next_in_word = 0; id < end; id++) {
        assert(*id < vocabulary->texts.count);
        Kind kind = vocabulary->tokens[*id].kind;
        uint32_t in_word = next_in_word >> kind & 1;
        prefetch(text_at(vocabulary->texts, *id).bytes);
        prefetch(spelling_slot(decoder, hash * (is_split & ~in_word)));
        hash = hash_on(hash * in_word, *id);
        is_split = in_word;
        next_in_word = NEXT_IN_WORD[kind];
    }
    return end;
}

/* The word's ids run from `first`, which may be its case marker, to `end`. */
static inline uint8_t *settle(Decoder *decoder, Word *word, const uint32_t *first,
                              const uint32_t *end, uint8_t *out) {
    if (word->morphemes == 1 && word->marker == NONE)
        return join(&decoder->model->vocabulary, word, out);
    if (word->count > REMEMBERED_IDS) return spell_word(decoder, word, out);
    uint32_t key[2 + REMEMBERED_IDS] = {word->marker, word->variant};
    for (uint32_t at = 0; at < REMEMBERED_IDS; at++)
        key[2 + at] = at < word->count ? word->ids[at] : NONE;
    uint32_t hash = 0;
    while (first < end) hash = hash_on(hash, *first++);
    Spelling *known = spelling_slot(decoder, hash);
    if (known->size && memcmp(known->key, key, sizeof key) == 0) {
        return (uint8_t *)memcpy(out, known->bytes, REMEMBERED_BYTES) + known->size;
    }
    uint8_t *spelled = spell_word(decoder, word, out);
    if (spelled - out <= REMEMBERED_BYTES) {
        memcpy(known->key, key, sizeof key);
        memcpy(known->bytes, out, REMEMBERED_BYTES);
        known->size = (uint8_t)(spelled - out);
    }
    return spelled;
}

static uint32_t marker_of(const Vocabulary *vocabulary, uint32_t id) {
    uint32_t marker = 0;
    while (vocabulary->case_ids.values[marker] != id) marker++;
    assert(marker < vocabulary->case_ids.count);
    return marker;
}

/* Reads the word that starts at `id`, and returns where it ends. Stray joints and variant markers
 * are skipped. */
static inline const uint32_t *read_tokens(const Vocabulary *vocabulary, const uint32_t *id,
                                          const uint32_t *end, Word *word) {
    unsigned next_in_word = NEXT_IN_WORD[vocabulary->tokens[*id].kind];
    size_t size = text_at(vocabulary->texts, *id).size;
    word->ids[0] = *id;
    word->count = word->morphemes = 1;
    word->variant = 0;
    while (++id < end) {
        Kind kind = vocabulary->tokens[*id].kind;
        bool in_word = next_in_word & BIT(kind);
        if (UNLIKELY(kind == JOINT || kind == VARIANT)) {
            if (in_word) next_in_word = NEXT_IN_WORD[kind];
            word->variant = MIN(word->variant + (in_word && kind == VARIANT), MAX_VARIANTS);
            continue;
        }
        if (!in_word || (size += text_at(vocabulary->texts, *id).size) > MAX_WORD_BYTES ||
            (kind != CONTINUATION && word->morphemes == MAX_MORPHEMES)) {
            break;
        }
        assert(word->count < MAX_WORD_BYTES); /* no token is empty */
        word->ids[word->count++] = *id;
        word->morphemes += kind != CONTINUATION;
        next_in_word = NEXT_IN_WORD[kind];
    }
    return id;
}

static inline uint8_t *add_space(uint8_t *out, unsigned follows, Token token) {
    *out = ' ';
    return out + ((follows & takes_of(token)) != 0);
}

bool decode(Decoder *decoder, const uint32_t *ids, size_t count, bool skip_special,
            Buffer *buffer) {
    const Vocabulary *vocabulary = &decoder->model->vocabulary;
    const Token *tokens = vocabulary->tokens;
    const Texts texts = vocabulary->texts;
    uint32_t marker = NONE;
    unsigned follows = 0;
    for (const uint32_t *id = ids, *seen = ids, *end = ids + count; id < end;) {
        if (UNLIKELY(seen - id < AHEAD / 4 && seen < end))
            seen = look_ahead(decoder, seen, seen + MIN(AHEAD, end - seen));
        Token token = tokens[*id];
        Text text = text_at(texts, *id);
        if (!buffer_reserve(buffer, MAX_SETTLED_BYTES + text.size)) return false;
        uint8_t *out = buffer->bytes + buffer->size;
        Kind kind = token.kind, next = id + 1 < end ? tokens[id[1]].kind : SPECIAL;
        if (LIKELY(is_plain(kind, next) && marker == NONE)) {
            out = append(add_space(out, follows, token), text);
            follows = token.follows;
            id++;
        } else if (kind <= CONTINUATION) {
            Word word;
            word.marker = takes_of(token) ? marker : NONE;
            marker = NONE;
            const uint32_t *first = id - (word.marker != NONE);
            id = read_tokens(vocabulary, id, end, &word);
            out = settle(decoder, &word, first, id, add_space(out, follows, token));
            follows = tokens[word.ids[word.count - 1]].follows;
        } else {
            if (kind != JOINT && kind != VARIANT)
                marker = kind == CASE ? marker_of(vocabulary, *id) : NONE;
            if (kind == NO_SPACE) follows = 0;
            if (kind <= SPECIAL) {
                out = add_space(out, follows, token);
                if (!(kind == SPECIAL && skip_special)) out = append(out, text);
                follows = token.follows;
            }
            id++;
        }
        assert((size_t)(out - buffer->bytes) - buffer->size <= MAX_SETTLED_BYTES + text.size);
        buffer->size = (size_t)(out - buffer->bytes);
    }
    return true;
}

#include "offsets.h"

#include "hangul.h"

static size_t characters_in(Text text) {
    size_t count = 0;
    for (size_t at = 0; at < text.size; at++) count += (text.bytes[at] & 0xC0) != 0x80;
    return count;
}

typedef struct {
    Text morphemes[MAX_MORPHEMES];
    uint32_t count;
    uint8_t letters[MAX_WORD_BYTES + PADDING];
} SplitWord;

/* False if the tokens make only one morpheme, or more than a split word can have. */
static bool join_morphemes(const Vocabulary *vocabulary, const uint32_t *ids, size_t count,
                           SplitWord *word) {
    uint8_t *out = word->letters;
    word->count = 0;
    for (size_t at = 0; at < count; at++) {
        Kind kind = vocabulary->tokens[ids[at]].kind;
        Text text = text_at(vocabulary->texts, ids[at]);
        if (kind > CONTINUATION) continue;
        if (kind != CONTINUATION || at == 0) {
            if (word->count == MAX_MORPHEMES) return false;
            word->morphemes[word->count++] = (Text){out, 0};
        }
        if ((size_t)(out - word->letters) + text.size > MAX_WORD_BYTES) return false;
        out = append(out, text);
        word->morphemes[word->count - 1].size += text.size;
    }
    return word->count > 1;
}

static bool has_syllable_at(Text text, size_t place) {
    for (; place; place--) text = slice(text, first_character(text, false).size, text.size);
    return is_syllable(first_character(text, false).code);
}

static void split_word_spans(const Vocabulary *vocabulary, const uint32_t *ids, size_t count,
                             Text form, const uint32_t *ends, uint32_t morphemes, size_t first,
                             Span *spans) {
    for (size_t token = 0, morpheme = 0, start = 0, at = 0; token < count; token++) {
        size_t before = start, end = ends[MIN(morpheme, morphemes - 1)];
        start = at;
        if (token + 1 < count && vocabulary->tokens[ids[token + 1]].kind == CONTINUATION) {
            at = MIN(at + characters_in(text_at(vocabulary->texts, ids[token])), end);
        } else if (vocabulary->tokens[ids[token]].kind <= CONTINUATION) {
            at = end;
            morpheme++;
        }
        /* An ending inside a Hangul syllable shares its span. */
        if (start == at && before < start && vocabulary->tokens[ids[token]].kind == SUFFIX)
            start -= has_syllable_at(form, at - 1);
        spans[token] = (Span){first + start, first + at};
    }
}

bool find_spans(Decoder *decoder, Plain plain, const uint32_t *ids, size_t count, size_t at,
                Span *spans) {
    const Vocabulary *vocabulary = &decoder->model->vocabulary;
    const Token *tokens = vocabulary->tokens;
    Buffer form = {0};
    unsigned follows = 0;
    for (size_t start = 0, end = 1; start < count; start = end++) {
        at += (follows & takes_of(tokens[ids[start]])) != 0;
        while (end < count && goes_on_word(tokens[ids[end - 1]].kind, tokens[ids[end]].kind)) end++;
        follows = tokens[ids[end - 1]].follows;
        SplitWord word;
        if (end - start > 1 && join_morphemes(vocabulary, ids + start, end - start, &word)) {
            uint32_t ends[MAX_MORPHEMES];
            form.size = 0;
            if (!decode(decoder, ids + start, end - start, false, &form)) {
                buffer_free(&form);
                return false;
            }
            Text spelled = {form.bytes, MIN(form.size, MAX_UNIT_BYTES)};
            align(plain, spelled, word.morphemes, word.count, ends);
            split_word_spans(vocabulary, ids + start, end - start, spelled, ends, word.count, at,
                             spans + start);
            at = spans[end - 1].end;
            continue;
        }
        for (size_t token = start; token < end; token++) {
            Kind kind = tokens[ids[token]].kind;
            size_t length =
                kind <= BYTE ? characters_in(text_at(vocabulary->texts, ids[token])) : 0;
            bool goes_on_character = kind == BYTE && !length && token;
            spans[token] = goes_on_character ? spans[token - 1] : (Span){at, at + length};
            at += length;
        }
    }
    buffer_free(&form);
    return true;
}

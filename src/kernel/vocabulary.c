#include "vocabulary.h"

static uint32_t fixed_id(Loader *loader, const Vocabulary *vocabulary, Kind kind, const char *name,
                         size_t size) {
    uint8_t padded[PADDING] = {0};
    uint32_t id = token_id(vocabulary, kind, (Text){memcpy(padded, name, size), size});
    require(loader, id != NONE, "fixed tokens");
    return id;
}

static void find_fixed_tokens(Loader *loader, Vocabulary *vocabulary) {
#define FIXED(kind, name) fixed_id(loader, vocabulary, kind, name, sizeof name - 1)
    vocabulary->space = FIXED(SPACES, " ");
    vocabulary->joint = FIXED(JOINT, "#");
    vocabulary->variant = FIXED(VARIANT, "<alt>");
    vocabulary->no_space = FIXED(NO_SPACE, "<glue>");
    vocabulary->surrogate = FIXED(SURROGATE, "<surrogate>");
    for (unsigned byte = 0; byte < 256; byte++) {
        vocabulary->bytes[byte] = fixed_id(loader, vocabulary, BYTE, (char[]){(char)byte}, 1);
    }
}

static void find_twins(Loader *loader, Vocabulary *vocabulary, Numbers tied) {
    vocabulary->twins = ALLOCATE(loader, uint32_t, vocabulary->texts.count);
    memset(vocabulary->twins, 0xFF, vocabulary->texts.count * sizeof(uint32_t));
    for (uint32_t at = 0; at < tied.count; at++) {
        uint32_t twin = tied.values[at];
        Token token = vocabulary->tokens[twin];
        bool may_be_tied = token.kind == DIGITS || token.kind == OPENING || token.kind == SEPARATOR;
        require(loader, may_be_tied && !token.follows, "tied tokens");
        uint32_t id = token_id(vocabulary, token.kind, text_at(vocabulary->texts, twin));
        require(loader, id != NONE && vocabulary->twins[id] == NONE, "tied tokens");
        vocabulary->twins[id] = twin;
    }
}

static void list_ascii_pairs(Loader *loader, Vocabulary *vocabulary) {
    AsciiPairs *pairs = vocabulary->ascii_pairs = ALLOCATE(loader, AsciiPairs, 2);
    uint8_t pair[PADDING] = {0};
    for (pair[0] = 0; pair[0] < ASCII; pair[0]++) {
        for (pair[1] = 0; pair[1] < ASCII; pair[1]++) {
            pairs[0][pair[0]][pair[1]] = token_id(vocabulary, STEM, (Text){pair, 2});
            pairs[1][pair[0]][pair[1]] = token_id(vocabulary, CONTINUATION, (Text){pair, 2});
        }
    }
}

void vocabulary_load(Loader *loader, Vocabulary *vocabulary, Fallback fallback, uint32_t casings) {
    Texts texts = vocabulary->texts = load_texts(loader, "tokens");
    Array kinds = find_array(loader, "tokens.kinds", texts.count, KINDS);
    Array follows = find_array(loader, "tokens.follows", texts.count, BEFORE_ANY + 1);
    Array whole = find_array(loader, "tokens.whole", texts.count, 2);
    require(loader, fallback < FALLBACKS, "fallback");
    vocabulary->fallback = fallback;
    vocabulary->costs =
        load_numbers(loader, "tokens.costs", fallback == UNIGRAM ? texts.count : 0, 1 << 16);
    vocabulary->tokens = ALLOCATE(loader, Token, texts.count);
    Numbers *case_ids = &vocabulary->case_ids;
    case_ids->values = ALLOCATE(loader, uint32_t, 2 * (size_t)casings);

    Numbers tied = load_numbers(loader, "tokens.tied", ANY_COUNT, texts.count);
    bool *is_tied = ALLOCATE(loader, bool, texts.count);
    for (uint32_t at = 0; at < tied.count; at++) is_tied[tied.values[at]] = true;

    TextMapBuilder ids = textmap_start(loader, &vocabulary->ids, texts.bytes, texts.count);
    vocabulary->keys = filter_for(loader, texts.count);
    ids.replaced = ALLOCATE(loader, uint32_t, texts.count);
    memset(ids.replaced, 0xFF, texts.count * sizeof(uint32_t));
    for (uint32_t id = 0; id < texts.count; id++) {
        Text text = text_at(texts, id);
        uint8_t kind = (uint8_t)value_at(kinds, id);
        require(loader, text.size && (text.size <= MAX_UNIT_BYTES || kind == SPECIAL), "tokens");
        vocabulary->tokens[id] =
            (Token){kind, (uint8_t)value_at(follows, id), (uint8_t)value_at(whole, id)};
        if (!is_tied[id]) textmap_add(&ids, kind, text, id);
        filter_add(vocabulary->keys, text_key(kind, text));
        if (kind < CLITIC && text.size > vocabulary->longest_piece) {
            vocabulary->longest_piece = text.size;
        }
        if (kind == CASE) {
            require(loader, case_ids->count < 2 * casings, "case markers");
            case_ids->values[case_ids->count++] = id;
        }
    }
    textmap_finish(&ids);
    for (uint32_t id = 0; id < texts.count; id++)
        require(loader, ids.replaced[id] == NONE, "tokens");
    require(loader, case_ids->count == 2 * casings, "case markers");
    find_fixed_tokens(loader, vocabulary);
    find_twins(loader, vocabulary, tied);
    list_ascii_pairs(loader, vocabulary);
}

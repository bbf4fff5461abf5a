#include "casing.h"

enum { MAX_CASINGS = 256 };

static void set_letter(Loader *loader, CaseMap *map, uint32_t from, uint32_t to) {
    uint32_t **page = &map->pages[from >> 8];
    if (!*page) *page = ALLOCATE(loader, uint32_t, 256);
    require(loader, to && !(*page)[from & 0xFF], "case map");
    (*page)[from & 0xFF] = to;
}

Casings casings_load(Loader *loader) {
    Rows smalls = load_rows(loader, "smalls", MAX_CODE_POINT + 1);
    Rows capitals = load_rows(loader, "capitals", MAX_CODE_POINT + 1);
    require(loader, smalls.count == capitals.count && smalls.count <= MAX_CASINGS, "case map");
    Casing *casings = ALLOCATE(loader, Casing, smalls.count);
    for (uint32_t row = 0; row < smalls.count; row++) {
        require(loader, row_length(smalls, row) == row_length(capitals, row), "case map");
        for (uint32_t at = smalls.starts[row]; at < smalls.starts[row + 1]; at++) {
            set_letter(loader, &casings[row].to_small, capitals.values[at], smalls.values[at]);
            set_letter(loader, &casings[row].to_capital, smalls.values[at], capitals.values[at]);
        }
    }
    return (Casings){smalls.count, casings};
}

/* 0 for a letter that is not in the map. */
static inline uint32_t mapped(const CaseMap *map, uint32_t code) {
    assert(code <= MAX_CODE_POINT);
    const uint32_t *page = map->pages[code >> 8];
    return page ? page[code & 0xFF] : 0;
}

/* Maps the first letter by `first` and the others by `others`. Either may be NULL. */
static uint8_t *translate(const CaseMap *first, const CaseMap *others, Text text, uint8_t *out) {
    for (const CaseMap *map = first; text.size; map = others) {
        Character letter = first_character(text, false);
        uint32_t code = map ? mapped(map, letter.code) : 0;
        size_t taken = map || others ? letter.size : text.size;
        out = code ? write_character(out, code) : (uint8_t *)memcpy(out, text.bytes, taken) + taken;
        text = slice(text, taken, text.size);
    }
    return out;
}

static bool is_all_capitals(const Casing *casing, Text word) {
    while (word.size) {
        Character letter = first_character(word, false);
        uint32_t small = mapped(&casing->to_small, letter.code);
        uint32_t capital = mapped(&casing->to_capital, small ? small : letter.code);
        if (capital && capital != letter.code) return false;
        word = slice(word, letter.size, word.size);
    }
    return true;
}

static void set_form(Form *form, uint32_t marker, const CaseMap *first, const CaseMap *others,
                     Text word) {
    form->marker = marker;
    form->size = (size_t)(translate(first, others, word, form->bytes) - form->bytes);
    assert(form->size <= MAX_WORD_BYTES);
}

unsigned small_forms(Casings casings, uint32_t casing, Text word, Form *forms) {
    assert(casing < casings.count);
    const CaseMap *to_small = &casings.casings[casing].to_small;
    Character first = first_character(word, false);
    if (!mapped(to_small, first.code)) return 0;
    if (word.size > first.size && is_all_capitals(&casings.casings[casing], word)) {
        set_form(&forms[0], 2 * casing + 1, to_small, to_small, word);
        set_form(&forms[1], 2 * casing + 1, NULL, to_small, word);
        return 2;
    }
    set_form(&forms[0], 2 * casing, to_small, NULL, word);
    return 1;
}

uint8_t *recase(Casings casings, uint32_t marker, Text form, uint8_t *out) {
    assert(marker < 2 * casings.count);
    const CaseMap *to_capital = &casings.casings[marker / 2].to_capital;
    return translate(to_capital, marker % 2 ? to_capital : NULL, form, out);
}

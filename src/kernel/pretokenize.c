#include "pretokenize.h"

#include "scan.h"

enum {
    LETTER = 'L',
    COMBINING = 'C',
    EXTENDER = 'E',
    JOINER = 'J',
    SUFFIX_MARK = 'M',
    DIGIT = 'D',
    SPACE = 'S',
    SYMBOL = 'O',
    ALONE = 'A',
    ESCAPE = 'X',
};
enum { BASIC_PLANE = 0x10000 };

static inline bool is_letter(uint8_t letter) { return letter == LETTER || letter == COMBINING; }

static inline bool is_clinging(uint8_t letter) { return letter == COMBINING || letter == EXTENDER; }

static void load_elisions(Loader *loader, TextMap *map, const Vocabulary *vocabulary) {
    Numbers ids = load_numbers(loader, "elisions", ANY_COUNT, vocabulary->texts.count);
    TextMapBuilder builder = textmap_start(loader, map, vocabulary->texts.bytes, ids.count);
    for (uint32_t at = 0; at < ids.count; at++) {
        uint32_t id = ids.values[at];
        require(loader, vocabulary->tokens[id].kind == STEM, "elisions");
        textmap_add(&builder, 0, text_at(vocabulary->texts, id), id);
    }
    textmap_finish(&builder);
}

void scanner_load(Loader *loader, Scanner *scanner, DigitMode digits, Texts clitics,
                  const Vocabulary *vocabulary) {
    Numbers starts = load_numbers(loader, "ranges.starts", ANY_COUNT, MAX_CODE_POINT + 1);
    Numbers classes = load_numbers(loader, "ranges.classes", starts.count, 128);
    require(loader, starts.count && starts.values[0] == 0, "classes");
    require(loader, digits < DIGIT_MODES, "digit grouping");
    *scanner = (Scanner){.range_starts = starts,
                         .range_classes = classes,
                         .basic_classes = ALLOCATE(loader, uint8_t, BASIC_PLANE),
                         .digits = digits};
    for (uint32_t at = 0; at < starts.count; at++) {
        uint32_t start = starts.values[at], letter = classes.values[at];
        uint32_t end = at + 1 < starts.count ? starts.values[at + 1] : MAX_CODE_POINT + 1;
        require(loader, start < end && letter && strchr("LCEJMDSOAX", (int)letter), "classes");
        require(loader, start >= 0x80 || !is_clinging((uint8_t)letter), "classes");
        scanner->has_clusters |= is_clinging((uint8_t)letter);
        require(loader, letter != SPACE || end <= ' ' + 1, "classes");
        if (start < BASIC_PLANE) {
            memset(scanner->basic_classes + start, (int)letter, MIN(end, BASIC_PLANE) - start);
        }
    }
    for (uint32_t code = 0; code <= ' '; code++) {
        require(loader, is_space(code) == (scanner->basic_classes[code] == SPACE), "classes");
    }
    scanner->has_ascii_letters = true;
    for (uint32_t at = 0; at < 26; at++) {
        scanner->has_ascii_letters &= scanner->basic_classes['a' + at] == LETTER &&
                                      scanner->basic_classes['A' + at] == LETTER;
    }
    TextMapBuilder builder = textmap_start(loader, &scanner->clitics, clitics.bytes, clitics.count);
    for (uint32_t at = 0; at < clitics.count; at++)
        textmap_add(&builder, 0, text_at(clitics, at), at);
    textmap_finish(&builder);
    load_elisions(loader, &scanner->elisions, vocabulary);
}

static uint8_t rare_class(const Scanner *scanner, uint32_t code) {
    uint32_t low = 0, high = scanner->range_starts.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(scanner->range_starts.values[middle] <= code ? &low : &high) = middle;
    }
    return (uint8_t)scanner->range_classes.values[low];
}

typedef struct {
    uint8_t letter; /* 0 at the end of the text */
    uint32_t size;
} Class;

static inline uint8_t class_of(const Scanner *scanner, uint32_t code) {
    return code < BASIC_PLANE ? scanner->basic_classes[code] : rare_class(scanner, code);
}

bool clings(const Scanner *scanner, Text text) {
    return is_clinging(class_of(scanner, first_character(text, false).code));
}

static inline Class class_at(const Units *units, size_t at) {
    if (at == units->rest.size) return (Class){0, 0};
    Character found =
        first_character(slice(units->rest, at, units->rest.size), units->surrogates_are_valid);
    return (Class){class_of(units->scanner, found.code), found.size};
}

static inline bool is_symbol(uint8_t letter) {
    return letter == SYMBOL || letter == JOINER || letter == SUFFIX_MARK || letter == EXTENDER;
}

/* How many of eight bytes are ASCII letters, up to the first that is not. */
static inline size_t ascii_letters(const uint8_t *bytes) {
    uint64_t word = load_word(bytes), small = (word | 0x20 * ONES) & 0x7F * ONES;
    uint64_t letters = (small + (0x80 - 'a') * ONES) & ~(small + (0x7F - 'z') * ONES) & ~word;
    uint64_t others = ~letters & 0x80 * ONES;
    return others ? (size_t)__builtin_ctzll(others) / 8 : 8;
}

/* Measures the run that starts with the character `first`, and goes on as `letter` does.
 * Returns the character after it. */
static Class measure_run(Units *units, Class first, uint8_t letter) {
    size_t bytes = first.size, characters = 1;
    Class next = {0, 0};
    bool is_word = letter == LETTER && units->scanner->has_ascii_letters;
    while (letter != ALONE && letter != ESCAPE) {
        if (is_word) { /* most have few letters beyond ASCII, and a loop's end is mispredicted */
            size_t count = ascii_letters(units->rest.bytes + bytes);
            count += count / 8 * ascii_letters(units->rest.bytes + bytes + 8);
            count = MIN(count, units->rest.size - bytes);
            bytes += count;
            characters += count;
        }
        next = class_at(units, bytes);
        bool goes_on =
            next.letter == letter || (is_symbol(letter) && is_symbol(next.letter)) ||
            (letter == LETTER &&
             (is_clinging(next.letter) ||
              (next.letter == JOINER && is_letter(class_at(units, bytes + next.size).letter))));
        if (!goes_on) break;
        bytes += next.size;
        characters++;
    }
    units->run_bytes = bytes;
    units->run_characters = characters;
    units->previous_class = letter;
    return next;
}

/* The word that was just measured takes the mark after it, if they make an elision. */
static void take_elision(Units *units, Class mark) {
    size_t bytes = units->run_bytes + mark.size;
    uint8_t after = class_at(units, bytes).letter;
    if ((is_letter(after) || after == DIGIT) && units->run_characters < MAX_UNIT_CHARACTERS &&
        textmap_get(&units->scanner->elisions, 0, slice(units->rest, 0, bytes)) != NONE) {
        units->run_bytes = bytes;
        units->run_characters++;
        units->run_kind = CLITIC;
        units->previous_class = SUFFIX_MARK;
    }
}

static void start_run(Units *units) {
    Class first = class_at(units, 0);
    uint8_t previous = units->previous_class;
    if (first.letter == SUFFIX_MARK && (previous == LETTER || previous == DIGIT) &&
        is_letter(class_at(units, first.size).letter)) {
        measure_run(units, first, LETTER);
        units->run_kind = CLITIC;
        if (units->run_characters > MAX_UNIT_CHARACTERS ||
            textmap_get(&units->scanner->clitics, 0, slice(units->rest, 0, units->run_bytes)) ==
                NONE) {
            measure_run(units, first, ALONE);
            units->run_kind = SEPARATOR;
        }
        return;
    }
    uint8_t letter = is_letter(first.letter) ? LETTER : first.letter;
    Class next = measure_run(units, first, letter);
    switch (letter) {
        case LETTER: units->run_kind = STEM; break;
        case DIGIT: units->run_kind = DIGITS; break;
        case SPACE: units->run_kind = SPACES; break;
        case ESCAPE: units->run_kind = SURROGATE; break;
        default: units->run_kind = previous == 0 || previous == SPACE ? OPENING : SEPARATOR;
    }
    if (letter == LETTER && next.letter == SUFFIX_MARK) take_elision(units, next);
}

/* Takes up to `*characters` of a longer run, and returns their bytes. A mark stays with its letter,
 * as long as the part is still too long for a word. */
static size_t cut_run(const Units *units, size_t *characters) {
    size_t bytes = 0, cut = 0, most = *characters;
    for (size_t taken = 0; taken <= most; taken++) {
        Class next = class_at(units, bytes);
        if (taken <= MAX_WORD_CHARACTERS + 1 || !is_clinging(next.letter)) {
            cut = bytes;
            *characters = taken;
        }
        bytes += next.size;
    }
    return cut;
}

Unit next_unit(Units *units) {
    assert(units->rest.size);
    if (!units->run_bytes) start_run(units);
    size_t characters = MAX_UNIT_CHARACTERS, bytes = 0;
    if (units->run_kind == DIGITS) {
        switch (units->scanner->digits) {
            case SINGLE: characters = 1; break;
            case RIGHT_TO_LEFT: characters = (units->run_characters - 1) % 3 + 1; break;
            case LEFT_TO_RIGHT: characters = 3; break;
            default: break;
        }
    }
    if (characters >= units->run_characters) {
        characters = units->run_characters;
        bytes = units->run_bytes;
    } else {
        bytes = cut_run(units, &characters);
    }
    assert(bytes && bytes <= MAX_UNIT_BYTES && bytes <= units->run_bytes);
    Unit unit = {units->run_kind, slice(units->rest, 0, bytes)};
    units->rest = slice(units->rest, bytes, units->rest.size);
    units->run_kind = continued(unit.kind);
    units->run_bytes -= bytes;
    units->run_characters -= characters;
    return unit;
}

Text first_word(const Scanner *scanner, Text chunk) {
    assert(chunk.size <= MAX_UNIT_CHARACTERS);
    Units units = {.scanner = scanner, .rest = chunk};
    Class first;
    while ((first = class_at(&units, 0)).letter && !is_letter(first.letter))
        units.rest = slice(units.rest, first.size, units.rest.size);
    if (first.letter) measure_run(&units, first, LETTER);
    return slice(units.rest, 0, units.run_bytes);
}

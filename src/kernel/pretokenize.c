#include "pretokenize.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum {
    LETTER = 'L',
    JOINER = 'J',
    SUFFIX_MARK = 'M',
    DIGIT = 'D',
    SPACE = 'S',
    SYMBOL = 'O',
    ALONE = 'A',
    ESCAPE = 'X',
};
enum { BASIC_PLANE = 0x10000 };

static bool is_space(uint32_t code) { return code == ' ' || (code >= '\t' && code <= '\r'); }

void scanner_load(Loader *loader, Scanner *scanner, DigitMode digits, Texts clitics) {
    Numbers starts = load_numbers(loader, "ranges.starts", ANY_COUNT, MAX_CODE_POINT + 1);
    Numbers classes = load_numbers(loader, "ranges.classes", starts.count, 128);
    require(loader, starts.count && starts.values[0] == 0, "classes");
    require(loader, digits < DIGIT_MODES, "digit grouping");
    *scanner = (Scanner){starts, classes, ALLOCATE(loader, uint8_t, BASIC_PLANE), digits, {0}};
    for (uint32_t at = 0; at < starts.count; at++) {
        uint32_t start = starts.values[at], letter = classes.values[at];
        uint32_t end = at + 1 < starts.count ? starts.values[at + 1] : MAX_CODE_POINT + 1;
        require(loader, start < end && letter && strchr("LJMDSOAX", (int)letter), "classes");
        require(loader, letter != SPACE || end <= ' ' + 1, "classes");
        if (start < BASIC_PLANE) {
            memset(scanner->basic_classes + start, (int)letter, MIN(end, BASIC_PLANE) - start);
        }
    }
    for (uint32_t code = 0; code <= ' '; code++) {
        require(loader, is_space(code) == (scanner->basic_classes[code] == SPACE), "classes");
    }
    TextMapBuilder builder = textmap_start(loader, &scanner->clitics, clitics.bytes, clitics.count);
    for (uint32_t at = 0; at < clitics.count; at++)
        textmap_add(&builder, 0, text_at(clitics, at), at);
    textmap_finish(&builder);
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

static inline Class class_at(const Units *units, size_t at) {
    if (at == units->rest.size) return (Class){0, 0};
    Character found =
        first_character(slice(units->rest, at, units->rest.size), units->surrogates_are_valid);
    const Scanner *scanner = units->scanner;
    bool basic = found.code < BASIC_PLANE;
    return (Class){basic ? scanner->basic_classes[found.code] : rare_class(scanner, found.code),
                   found.size};
}

static inline bool is_symbol(uint8_t letter) {
    return letter == SYMBOL || letter == JOINER || letter == SUFFIX_MARK;
}

/* Measures the run that starts with the character `first`, and goes on as `letter` does. */
static void measure_run(Units *units, Class first, uint8_t letter) {
    size_t bytes = first.size, characters = 1;
    while (letter != ALONE && letter != ESCAPE) {
        Class next = class_at(units, bytes);
        bool goes_on = next.letter == letter || (is_symbol(letter) && is_symbol(next.letter)) ||
                       (letter == LETTER && next.letter == JOINER &&
                        class_at(units, bytes + next.size).letter == LETTER);
        if (!goes_on) break;
        bytes += next.size;
        characters++;
    }
    units->run_bytes = bytes;
    units->run_characters = characters;
    units->previous_class = letter;
}

static void start_run(Units *units) {
    Class first = class_at(units, 0);
    uint8_t previous = units->previous_class;
    if (first.letter == SUFFIX_MARK && (previous == LETTER || previous == DIGIT) &&
        class_at(units, first.size).letter == LETTER) {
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
    measure_run(units, first, first.letter);
    switch (first.letter) {
        case LETTER: units->run_kind = STEM; break;
        case DIGIT: units->run_kind = DIGITS; break;
        case SPACE: units->run_kind = SPACES; break;
        case ESCAPE: units->run_kind = SURROGATE; break;
        default: units->run_kind = previous == 0 || previous == SPACE ? OPENING : SEPARATOR;
    }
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
        for (size_t taken = 0; taken < characters; taken++) bytes += class_at(units, bytes).size;
    }
    assert(bytes && bytes <= MAX_UNIT_BYTES && bytes <= units->run_bytes);
    Unit unit = {units->run_kind, slice(units->rest, 0, bytes)};
    units->rest = slice(units->rest, bytes, units->rest.size);
    units->run_kind = continued(unit.kind);
    units->run_bytes -= bytes;
    units->run_characters -= characters;
    return unit;
}

/* Eight bytes at a time: adding to each byte's low seven bits carries into its top bit. */
static uint64_t find_spaces_portably(const uint8_t *block) {
    const uint64_t ones = 0x0101010101010101u;
    uint64_t spaces = 0;
    for (unsigned at = 0; at < BLOCK_BYTES; at += 8) {
        uint64_t word = load_word(block + at), low = word & 0x7F * ones;
        uint64_t blank = ~((low ^ ' ' * ones) + 0x7F * ones);
        uint64_t control = (low + (0x80 - '\t') * ones) & ~(low + (0x7F - '\r') * ones);
        uint64_t tops = (blank | control) & ~word & 0x80 * ones;
        spaces |= ((tops >> 7) * 0x0102040810204080u >> 56) << at;
    }
    return spaces;
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static uint64_t find_spaces_avx2(const uint8_t *block) {
    /* Each white-space byte is the one listed for its low four bits. */
    const __m256i listed = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(' ', 0, 0, 0, 0, 0, 0, 0, 0, '\t', '\n', '\v', '\f', '\r', 0, 0));
    uint64_t spaces = 0;
    for (unsigned at = 0; at < BLOCK_BYTES; at += 32) {
        __m256i bytes = _mm256_loadu_si256((const void *)(block + at));
        __m256i matches = _mm256_cmpeq_epi8(bytes, _mm256_shuffle_epi8(listed, bytes));
        spaces |= (uint64_t)(uint32_t)_mm256_movemask_epi8(matches) << at;
    }
    return spaces;
}
#endif

SpaceFinder choose_space_finder(bool simd) {
#if defined(__x86_64__)
    if (simd && __builtin_cpu_supports("avx2")) return find_spaces_avx2;
#endif
    (void)simd;
    return find_spaces_portably;
}

#include "alignment.h"

#include "hangul.h"

enum { MAX_LETTERS = (MAX_UNIT_BYTES / 3 + 1) * MOST_SOUNDS }; /* a syllable has three bytes */

typedef struct {
    const uint32_t *codes;
    uint32_t length;
} Letters;

typedef struct {
    uint16_t cost, end; /* `end` is 0 until they are known, and then 1 too large */
} Split;

typedef struct {
    Letters word, morphemes[MAX_MORPHEMES];
    uint32_t count;
    Split *splits; /* by morpheme, and by where it starts */
} Alignment;

static Letters from(Letters letters, uint32_t start) {
    return (Letters){letters.codes + start, letters.length - start};
}

static inline Letters plain_letters(Plain plain, Text text, bool by_sounds, uint32_t *codes) {
    uint32_t *out = codes;
    for (Character found; text.size; text = slice(text, found.size, text.size)) {
        found = first_character(text, false);
        bool is_small = found.code - 'a' < 26;
        uint32_t code = is_small ? found.code : plain(found.code);
        if (by_sounds)
            out = add_sounds(code, out);
        else
            *out++ = code;
    }
    return (Letters){codes, (uint32_t)(out - codes)};
}

static uint32_t shared_start(Letters a, Letters b) {
    uint32_t length = 0;
    while (length < MIN(a.length, b.length) && a.codes[length] == b.codes[length]) length++;
    return length;
}

/* The length of the longest common subsequence. */
static uint32_t shared_letters(Letters a, Letters b) {
    uint16_t row[MAX_LETTERS + 1];
    memset(row, 0, (b.length + 1) * sizeof *row);
    for (uint32_t i = 0; i < a.length; i++) {
        for (uint32_t j = 0, diagonal = 0; j < b.length; j++) {
            uint32_t above = row[j + 1];
            row[j + 1] = (uint16_t)(a.codes[i] == b.codes[j] ? diagonal + 1 : MAX(above, row[j]));
            diagonal = above;
        }
    }
    return row[b.length];
}

static uint32_t edit_cost(Letters letters, Letters surface) {
    uint32_t start = 0, surface_start = 0, kept = shared_start(letters, surface);
    for (uint32_t i = 0, rows = kept ? 0 : letters.length; i < rows; i++) {
        for (uint32_t j = 0; j < surface.length; j++) {
            uint32_t length = shared_start(from(letters, i), from(surface, j));
            if (length > kept) start = i, surface_start = j, kept = length;
        }
    }
    Letters cut = from(letters, start + kept), added = from(surface, surface_start + kept);
    uint32_t unchanged = cut.length && added.length ? shared_letters(cut, added) : 0;
    uint32_t left = start || surface_start ? 2 + 5 * start + 6 * surface_start : 0;
    return left + 4 * (cut.length - unchanged) + 5 * (added.length - unchanged);
}

/* Of two splits that cost the same, the one whose first morpheme costs less wins. */
static Split cheapest_split(Alignment *self, uint32_t morpheme, uint32_t start) {
    Split *known = &self->splits[morpheme * (self->word.length + 1) + start];
    if (known->end) return *known;
    Letters letters = self->morphemes[morpheme], text = from(self->word, start);
    if (morpheme + 1 == self->count)
        return *known =
                   (Split){(uint16_t)edit_cost(letters, text), (uint16_t)(self->word.length + 1)};
    uint32_t options[MAX_LETTERS + 1], best = NONE;
    for (uint32_t end = 0; end <= text.length; end++)
        options[end] = edit_cost(letters, (Letters){text.codes, end}) << 16 | end;
    for (;;) {
        uint32_t option = NONE;
        for (uint32_t end = 0; end <= text.length; end++) option = MIN(option, options[end]);
        uint32_t cost = option >> 16, end = option & 0xFFFF;
        if (option == NONE || cost >= best) return *known;
        options[end] = NONE;
        cost += cheapest_split(self, morpheme + 1, start + end).cost;
        if (cost < best) *known = (Split){(uint16_t)(best = cost), (uint16_t)(start + end + 1)};
    }
}

static void find_ends(Plain plain, Text word, const Text *morphemes, uint32_t count, bool by_sounds,
                      uint32_t *ends) {
    assert(count && count <= MAX_MORPHEMES && word.size <= MAX_UNIT_BYTES);
    uint32_t codes[(1 + MAX_MORPHEMES) * MAX_LETTERS], *free_codes = codes;
    Split splits[MAX_MORPHEMES * (MAX_LETTERS + 1)];
    Alignment self;
    self.word = plain_letters(plain, word, by_sounds, free_codes);
    free_codes += self.word.length;
    for (uint32_t at = 0; at < count; at++) {
        assert(morphemes[at].size <= MAX_UNIT_BYTES);
        self.morphemes[at] = plain_letters(plain, morphemes[at], by_sounds, free_codes);
        free_codes += self.morphemes[at].length;
    }
    for (; count > 1; count--) {
        Letters last = self.morphemes[count - 1];
        if (self.word.length <= last.length ||
            shared_start(from(self.word, self.word.length - last.length), last) < last.length)
            break;
        ends[count - 1] = self.word.length;
        self.word.length -= last.length;
    }
    ends[0] = self.word.length;
    if (count == 1) return;
    self.count = count;
    self.splits = memset(splits, 0, count * (self.word.length + 1) * sizeof *splits);
    for (uint32_t at = 0, start = 0; at < count; at++)
        start = ends[at] = cheapest_split(&self, at, start).end - 1u;
}

static bool has_syllable(Text text) {
    for (size_t at = 0; at < text.size; at++) {
        if (text.bytes[at] >= 0xE0 &&
            is_syllable(first_character(slice(text, at, text.size), false).code))
            return true;
    }
    return false;
}

void align(Plain plain, Text word, const Text *morphemes, uint32_t count, uint32_t *ends) {
    bool by_sounds = has_syllable(word);
    find_ends(plain, word, morphemes, count, by_sounds, ends);
    /* A syllable goes to the morpheme in which it starts. */
    for (uint32_t at = 0, characters = 0, heard = 0; by_sounds && at < count; at++) {
        for (; heard < ends[at]; characters++) {
            uint32_t sounds[MOST_SOUNDS];
            Character found = first_character(word, false);
            heard += (uint32_t)(add_sounds(found.code, sounds) - sounds);
            word = slice(word, found.size, word.size);
        }
        ends[at] = characters;
    }
}

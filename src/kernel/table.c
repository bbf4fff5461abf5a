#include "table.h"

static void load_morphemes(Loader *loader, TableLookup *self) {
    Texts names = self->morphemes = load_texts(loader, "morphemes");
    self->roles = ALLOCATE(loader, uint8_t, names.count);
    TextMapBuilder numbers =
        textmap_start(loader, &self->morpheme_numbers, names.bytes, names.count);
    for (uint32_t at = 0; at < names.count; at++) {
        Text name = text_at(names, at);
        require(loader, bare(name).size && name.size <= MAX_WORD_BYTES + 1, "table");
        self->roles[at] = (uint8_t)role_of(name);
        textmap_add(&numbers, role_of(name), bare(name), at);
    }
    textmap_finish(&numbers);
}

static size_t entry_size(uint32_t count, size_t word_size) {
    return sizeof(Entry) + (count + (word_size + 3) / 4) * sizeof(uint32_t);
}

void lookup_load(Loader *loader, TableLookup *self, uint32_t sources) {
    load_morphemes(loader, self);
    Texts words = load_texts(loader, "words");
    Rows rows = load_rows(loader, "entries", self->morphemes.count);
    Array variants = find_array(loader, "entries.variants", words.count, MAX_VARIANTS + 1);
    find_array(loader, "entries.sources", words.count, sources);
    require(loader, rows.count == words.count, "entries");

    uint64_t size = PADDING;
    uint32_t split_words = 0;
    for (uint32_t row = 0; row < rows.count; row++) {
        Text word = text_at(words, row);
        uint32_t count = row_length(rows, row);
        require(loader, word.size && word.size <= MAX_WORD_BYTES + 1, "table");
        require(loader, count && count <= MAX_MORPHEMES, "entries");
        size += entry_size(count, word.size);
        split_words += count > 1;
    }
    require(loader, size < NONE, "table");

    uint8_t *entries = ALLOCATE(loader, uint8_t, size);
    TextMapBuilder by_word = textmap_start(loader, &self->by_word, entries, rows.count);
    TextMapBuilder by_morphemes = textmap_start(loader, &self->by_morphemes, entries, split_words);
    self->splits = filter_for(loader, split_words);
    for (uint32_t row = 0, place = 0; row < rows.count; row++) {
        Text word = text_at(words, row);
        uint32_t count = row_length(rows, row), variant = value_at(variants, row);
        Entry *entry = (Entry *)(entries + place);
        *entry = (Entry){(uint8_t)count, (uint8_t)variant, (uint16_t)word.size};
        append(append((uint8_t *)entry->numbers, as_bytes(rows.values + rows.starts[row], count)),
               word);
        textmap_add(&by_word, 0, word_of(entry), place);
        if (count > 1 && variant < MAX_VARIANTS) {
            textmap_add(&by_morphemes, variant, as_bytes(entry->numbers, count), place);
            filter_add(self->splits, text_key(0, as_bytes(entry->numbers, count)));
        }
        place += (uint32_t)entry_size(count, word.size);
        assert(place + PADDING <= size);
    }
    textmap_finish(&by_word);
    textmap_finish(&by_morphemes);
}

#include "foresight.h"

enum { LONGEST = 48, SHORTEST_STEM = 3, PUNCTUATION_LEAD = 0xE2 };

typedef struct {
    Text word, small; /* the second has no capital */
    const Entry *entry;
    uint8_t letters[LONGEST + PADDING];
} NewWord;

/* The guess is that a chunk is one word with punctuation around it. */
static Text word_in(Text chunk) {
    for (size_t cut = 1; cut;) {
        cut = chunk.size > 1 && chunk.bytes[chunk.size - 1] < 'A'                 ? 1
              : chunk.size > 3 && chunk.bytes[chunk.size - 3] == PUNCTUATION_LEAD ? 3
                                                                                  : 0;
        chunk.size -= cut;
    }
    size_t cut = chunk.size > 1 && chunk.bytes[0] < 'A'                 ? 1
                 : chunk.size > 3 && chunk.bytes[0] == PUNCTUATION_LEAD ? 3
                                                                        : 0;
    return slice(chunk, cut, chunk.size);
}

static void fetch_slots(const Model *model, Text word, NewWord *fresh) {
    const Morphology *morphology = &model->morphology;
    fresh->word = fresh->small = word;
    textmap_prefetch(&morphology->lookup.by_word, 0, word);
    prefetch_token(&model->vocabulary, STEM, word);
    Form forms[2];
    if ((word.bytes[0] < 'a' || word.bytes[0] > 'z') && morphology->casings.count &&
        small_forms(morphology->casings, 0, word, forms) && forms->size <= LONGEST) {
        fresh->small = (Text){memcpy(fresh->letters, forms->bytes, LONGEST), forms->size};
        textmap_prefetch(&morphology->lookup.by_word, 0, fresh->small);
        textmap_prefetch(&morphology->lookup.morpheme_numbers, STEM, word);
    }
}

static void fetch_entry(const TableLookup *lookup, NewWord *fresh) {
    uint32_t place = textmap_guess(&lookup->by_word, 0, fresh->word);
    if (place == NONE && fresh->small.bytes != fresh->word.bytes)
        place = textmap_guess(&lookup->by_word, 0, fresh->small);
    fresh->entry = place == NONE ? NULL : (const Entry *)(lookup->by_word.base + place);
    if (fresh->entry) {
        prefetch(fresh->entry);
        prefetch((const char *)fresh->entry + 28);
    } else {
        textmap_prefetch(&lookup->morpheme_numbers, STEM, fresh->word);
    }
}

/* Morphemes or allomorphs that the words are likely to hold. */
typedef struct {
    uint32_t numbers[2 * FORESEEN_CHUNKS];
    size_t count;
} Likely;

/* Walks down the trie with all the words in step, and takes the longest surface off each. */
static void take_surfaces(const Transducer *fst, Text *words, size_t count, Likely *allomorphs) {
    const Trie *trie = &fst->by_surface;
    struct {
        uint32_t parent, node, word, size;
    } walks[FORESEEN_CHUNKS];
    struct {
        uint32_t first, size;
    } longest[FORESEEN_CHUNKS + 1];
    size_t going = 0;
    for (uint32_t at = 0; at < count; at++) {
        longest[at].size = 0;
        if (words[at].size < SHORTEST_STEM) continue;
        walks[going].parent = TRIE_ROOT;
        walks[going].node = trie_child(trie, TRIE_ROOT, words[at].bytes[0]);
        walks[going].word = at;
        walks[going++].size = 1;
    }
    for (size_t went; (went = going);) {
        going = 0;
        for (size_t at = 0; at < went; at++) {
            uint32_t number = walks[at].node, word = walks[at].word, size = walks[at].size;
            TrieNode node = trie->nodes[number];
            bool exists = node.parent == walks[at].parent;
            uint32_t owner = exists & (node.first != NONE) ? word : FORESEEN_CHUNKS;
            longest[owner].first = node.first;
            longest[owner].size = size;
            walks[going].parent = number;
            walks[going].node = node.children + trie->codes[words[word].bytes[size]];
            prefetch(&trie->nodes[walks[going].node]);
            walks[going].word = word;
            walks[going].size = size + 1;
            going += exists & (size < words[word].size);
        }
    }
    for (size_t at = 0; at < count; at++) {
        bool is_stem = longest[at].size >= SHORTEST_STEM;
        words[at] = slice(words[at], is_stem ? longest[at].size : words[at].size, words[at].size);
        if (!is_stem) continue;
        allomorphs->numbers[allomorphs->count++] = longest[at].first;
        prefetch(&fst->allomorphs[longest[at].first]);
        prefetch(&fst->meanings[longest[at].first]);
    }
}

/* Follows two stems of each word as far as their spelling back will. */
static void fetch_stems(const Transducer *fst, Text *words, size_t count, Likely *morphemes) {
    Likely stems;
    stems.count = 0;
    for (unsigned round = 0; round < 2; round++) take_surfaces(fst, words, count, &stems);
    uint32_t *const end = stems.numbers + stems.count;
    for (uint32_t *stem = stems.numbers; stem < end; stem++) {
        prefetch(common_cost(fst, fst->allomorphs[*stem].target, 0));
        prefetch(surface_of(fst, *stem).bytes);
        *stem = morphemes->numbers[morphemes->count++] = fst->meanings[*stem].morpheme;
        prefetch(&fst->by_morpheme.starts[*stem]);
    }
    for (uint32_t *stem = stems.numbers; stem < end; stem++)
        prefetch(&fst->by_morpheme.values[fst->by_morpheme.starts[*stem]]);
}

static void fetch_tokens(const Model *model, const Likely *morphemes) {
    for (size_t at = 0; at < morphemes->count; at++)
        prefetch(&model->morpheme_tokens[morphemes->numbers[at]]);
    for (size_t at = 0; at < morphemes->count; at++) {
        MorphemeToken token = model->morpheme_tokens[morphemes->numbers[at]];
        prefetch(model->morphology.lookup.morphemes.bytes + (token.has_id ? 0 : token.id));
    }
}

void foresee(const Model *model, const Cache *cache, const Text *chunks, size_t count) {
    assert(count <= FORESEEN_CHUNKS);
    const Morphology *morphology = &model->morphology;
    NewWord words[FORESEEN_CHUNKS], *end = words;
    Text inner[FORESEEN_CHUNKS], unlisted[FORESEEN_CHUNKS];
    size_t inner_count = 0, unlisted_count = 0;
    for (const Text *chunk = chunks; chunk < chunks + count; chunk++) {
        if (chunk->size > LONGEST) continue;
        Text word = word_in(*chunk);
        if (word.size == chunk->size) {
            fetch_slots(model, word, end++);
        } else {
            prefetch_probes(&cache->slots[home_of(cache, cache_key(STEM, word))]);
            inner[inner_count++] = word;
        }
    }
    for (size_t at = 0; at < inner_count; at++) {
        const Slot *slot = cache_guess(cache, cache_key(STEM, inner[at]));
        if (!slot)
            fetch_slots(model, inner[at], end++);
        else if (!(state_of(slot) & INLINE))
            prefetch(record_of(cache, slot));
    }
    for (NewWord *fresh = words; fresh < end; fresh++) fetch_entry(&morphology->lookup, fresh);
    Likely morphemes;
    morphemes.count = 0;
    for (NewWord *fresh = words; fresh < end; fresh++) {
        if (!fresh->entry) unlisted[unlisted_count++] = fresh->small;
        for (unsigned at = 0; fresh->entry && at < MIN(fresh->entry->count, 2); at++)
            morphemes.numbers[morphemes.count++] = fresh->entry->numbers[at];
    }
    if (morphology->transducer_casings.count)
        fetch_stems(morphology->transducers, unlisted, unlisted_count, &morphemes);
    fetch_tokens(model, &morphemes);
}

#include "trie.h"

enum { BYTES = 256, FEW_TEXTS = 48, LOOK_BACK = 48, MAX_NODES = 1 << 30 };

typedef struct {
    Trie *trie;
    Texts texts;
    uint32_t *spare_rows;
    uint16_t *keys; /* beside `order`: 0 where a text has ended, or its next byte's code plus 1 */
    uint32_t first_free, end;
} Builder;

/* Some of `order`: the texts that agree in their first `depth` bytes. */
typedef struct {
    uint32_t start, end, depth;
} Range;

/* Common bytes get low codes, which brings the children that are most read together. */
static void choose_codes(Trie *trie, Texts texts) {
    uint32_t counts[BYTES] = {0};
    for (uint32_t at = 0; at < texts.starts[texts.count]; at++) counts[texts.bytes[at]]++;
    for (unsigned byte = 0; byte < BYTES; byte++) {
        unsigned code = 0;
        for (unsigned other = 0; other < BYTES; other++)
            code += counts[other] + (other < byte) > counts[byte];
        trie->codes[byte] = (uint8_t)code;
    }
}

static void read_keys(Builder *builder, Range range) {
    for (uint32_t at = range.start; at < range.end; at++) {
        Text text = text_at(builder->texts, builder->trie->order[at]);
        builder->keys[at] =
            range.depth < text.size ? builder->trie->codes[text.bytes[range.depth]] + 1 : 0;
    }
}

static void insertion_sort(uint32_t *rows, uint16_t *keys, uint32_t count) {
    for (uint32_t next = 1; next < count; next++) {
        uint32_t row = rows[next], at = next;
        uint16_t key = keys[next];
        for (; at && keys[at - 1] > key; at--) rows[at] = rows[at - 1], keys[at] = keys[at - 1];
        rows[at] = row, keys[at] = key;
    }
}

/* Not inlined, or its counts would be in each frame of the recursion. */
__attribute__((noinline)) static void counting_sort(uint32_t *rows, uint16_t *keys, uint32_t count,
                                                    uint32_t *spare_rows) {
    uint32_t ends[BYTES + 2] = {0};
    for (uint32_t at = 0; at < count; at++) ends[keys[at] + 1]++;
    for (unsigned key = 0; key <= BYTES; key++) ends[key + 1] += ends[key];
    for (uint32_t at = 0; at < count; at++) spare_rows[ends[keys[at]]++] = rows[at];
    memcpy(rows, spare_rows, count * sizeof *rows);
    for (uint32_t at = 0, key = 0; key <= BYTES; key++) {
        while (at < ends[key]) keys[at++] = (uint16_t)key;
    }
}

/* The texts from `start` on that have the same key. */
static Range branch_at(const Builder *builder, Range range, uint32_t start) {
    uint32_t end = start;
    while (end < range.end && builder->keys[end] == builder->keys[start]) end++;
    return (Range){start, end, range.depth + 1};
}

/* Returns how many places the nodes below take at most. */
static uint64_t sort_texts(Builder *builder, Range range) {
    uint32_t *rows = builder->trie->order + range.start, count = range.end - range.start;
    if (range.depth > MAX_WORD_BYTES) return 0;
    if (count == 1) return text_at(builder->texts, *rows).size - range.depth;
    read_keys(builder, range);
    if (count <= FEW_TEXTS) {
        insertion_sort(rows, builder->keys + range.start, count);
    } else {
        counting_sort(rows, builder->keys + range.start, count, builder->spare_rows);
    }
    uint64_t places = builder->keys[range.end - 1];
    for (uint32_t at = range.start; at < range.end;) {
        Range branch = branch_at(builder, range, at);
        if (builder->keys[at]) places += sort_texts(builder, branch);
        at = branch.end;
    }
    return places;
}

/* Claims places for a node's children near the end of the array. Every text goes on. */
__attribute__((noinline)) static uint32_t place_children(Builder *builder, uint32_t node,
                                                         Range range) {
    TrieNode *nodes = builder->trie->nodes;
    uint8_t codes[BYTES];
    unsigned count = 0;
    for (uint32_t at = range.start; at < range.end; at = branch_at(builder, range, at).end)
        codes[count++] = (uint8_t)(builder->keys[at] - 1);
    builder->first_free = MAX(builder->first_free, builder->end - LOOK_BACK);
    while (nodes[builder->first_free].parent) builder->first_free++;
    uint32_t base = builder->first_free - codes[0];
    for (unsigned fitted = 1; fitted < count;) {
        if (nodes[base + codes[fitted++]].parent) base++, fitted = 0;
    }
    for (unsigned at = 0; at < count; at++) {
        assert(!nodes[base + codes[at]].parent);
        nodes[base + codes[at]] = (TrieNode){node, 0, NONE};
    }
    builder->end = MAX(builder->end, base + codes[count - 1] + 1);
    return base;
}

static void add_nodes(Builder *builder, uint32_t number, Range range) {
    TrieNode *node = &builder->trie->nodes[number];
    read_keys(builder, range);
    if (range.start < range.end && !builder->keys[range.start]) {
        node->first = range.start;
        range.start = branch_at(builder, range, range.start).end;
    }
    if (range.start == range.end || range.depth == MAX_WORD_BYTES) return;
    node->children = place_children(builder, number, range);
    while (range.start < range.end) {
        Range branch = branch_at(builder, range, range.start);
        add_nodes(builder, node->children + builder->keys[range.start] - 1, branch);
        range.start = branch.end;
    }
}

void trie_build(Loader *loader, Trie *trie, Texts texts) {
    /* The first places stay empty, so that no node's `children` is negative. */
    Builder builder = {trie,
                       texts,
                       ALLOCATE(loader, uint32_t, texts.count),
                       ALLOCATE(loader, uint16_t, texts.count),
                       BYTES,
                       BYTES};
    choose_codes(trie, texts);
    trie->order = ALLOCATE(loader, uint32_t, texts.count);
    for (uint32_t row = 0; row < texts.count; row++) trie->order[row] = row;
    Range all = {0, texts.count, 0};
    uint64_t places = 2 * BYTES + (texts.count ? sort_texts(&builder, all) : 0);
    require(loader, places < MAX_NODES, "allomorphs");
    trie->nodes = ALLOCATE(loader, TrieNode, places);
    trie->nodes[TRIE_ROOT].first = NONE;
    add_nodes(&builder, TRIE_ROOT, all);
    assert(builder.end + BYTES <= places); /* `trie_child` may look that far */
}

#include "rules.h"

enum { MAX_ROUNDS = 6, EDGE = ' ' };

static void reverse(uint8_t *start, uint8_t *end) {
    while (end - start > 1) {
        uint8_t first = *start;
        *start++ = *--end;
        *end = first;
    }
}

void rules_load(Loader *loader, Rules *self, bool at_end) {
    strcpy(loader->prefix, at_end ? "ends." : "starts.");
    Texts contexts = load_texts(loader, "contexts");
    for (uint32_t *start = contexts.starts; at_end && start < contexts.starts + contexts.count;
         start++) {
        reverse(contexts.bytes + start[0], contexts.bytes + start[1]);
    }
    self->at_end = at_end;
    self->edit_texts = load_texts(loader, "edit_texts");
    self->edits = load_numbers(loader, "edits", contexts.count, self->edit_texts.count / 2);
    trie_build(loader, &self->contexts, contexts);
    loader->prefix[0] = '\0';
}

/* That of the longest context that the word has, or NONE. */
static uint32_t find_edit(const Rules *self, const Word *word) {
    const Trie *trie = &self->contexts;
    uint32_t node = TRIE_ROOT, first = NONE;
    for (size_t at = 0; at <= word->size; at++) {
        uint8_t byte =
            at == word->size ? EDGE : word->bytes[self->at_end ? word->size - 1 - at : at];
        uint32_t child = trie_child(trie, node, byte);
        if (trie->nodes[child].parent != node) break;
        node = child;
        if (trie->nodes[node].first != NONE) first = trie->nodes[node].first;
    }
    return first == NONE ? NONE : self->edits.values[trie->order[first]];
}

void rewrite(const Rules *self, Word *word) {
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        uint32_t edit = find_edit(self, word);
        if (edit == NONE) return;
        Text cut = text_at(self->edit_texts, 2 * edit), add = text_at(self->edit_texts, 2 * edit + 1);
        if (cut.size + add.size == 0 || cut.size > word->size) return;
        size_t kept = word->size - cut.size;
        if (kept + add.size == 0 || kept + add.size >= MAX_WORD_BYTES) return;
        if (!self->at_end) memmove(word->bytes + add.size, word->bytes + cut.size, kept);
        memcpy(word->bytes + (self->at_end ? kept : 0), add.bytes, add.size);
        word->size = kept + add.size;
    }
}

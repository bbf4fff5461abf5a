/* A trie over bytes, as a double array. It is built once, at load.
 *
 * A subtree's nodes lie together, so the last letters of a long text share a cache line.
 */
#pragma once

#include "loader.h"

enum { TRIE_ROOT = 1, NO_CODE = 256 /* which leads to no child */ };

typedef struct {
    uint32_t parent;   /* 0 where there is no node */
    uint32_t children; /* a child lies at this place plus its byte's code */
    uint32_t first;    /* where the texts that end here start in `order`, or NONE */
} TrieNode;

typedef struct {
    TrieNode *nodes;
    uint32_t *order; /* the texts' rows, with equal texts together and in their order */
    uint8_t codes[256];
} Trie;

/* No word holds a text of over MAX_WORD_BYTES, so those are in `order` alone. */
void trie_build(Loader *loader, Trie *trie, Texts texts);

/* Where the child would lie. It is one if its `parent` is `node`. */
static inline uint32_t trie_child(const Trie *trie, uint32_t node, uint8_t byte) {
    return trie->nodes[node].children + trie->codes[byte];
}

/* Rules that rewrite a word's start or its end. Mirrors spelling/rules.py. */
#pragma once

#include "trie.h"

typedef struct {
    Trie contexts; /* read from the word's edge inwards */
    Numbers edits;
    Texts edit_texts; /* two rows an edit: what is cut, and what is added */
    bool at_end;
} Rules;

typedef struct {
    size_t size;
    uint8_t bytes[MAX_WORD_BYTES + PADDING];
} Word;

void rules_load(Loader *loader, Rules *rules, bool at_end);

/* The word has at most MAX_WORD_BYTES, before and after. */
void rewrite(const Rules *rules, Word *word);

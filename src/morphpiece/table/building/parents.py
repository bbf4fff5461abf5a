from morphpiece.table.grammar.lexicon import function_words as function_words

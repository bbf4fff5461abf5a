from morphpiece.table.grammar.lexicon import frequent_words as frequent_words

from morphpiece.table.grammar.paradigms import SuffixGrammar as SuffixGrammar

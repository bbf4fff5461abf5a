from morphpiece.table.grammar.endings import train_morfessor as train_morfessor

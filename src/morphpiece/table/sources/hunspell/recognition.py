from morphpiece.table.sources.hunspell import hunspell_rows as hunspell_rows

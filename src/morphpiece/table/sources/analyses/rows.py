from morphpiece.table.sources.analyses import analysed_rows as analysed_rows

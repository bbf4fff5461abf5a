from morphpiece.table.workbench.linting import source_rows as source_rows

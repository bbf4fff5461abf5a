from morphpiece.table.entry import stems_of as stems_of

from morphpiece.table.building.entries import respeller as respeller

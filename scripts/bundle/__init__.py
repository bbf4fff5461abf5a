"""The adapters of the recipes in morphtables/, for data in a shape of its own."""

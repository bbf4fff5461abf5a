"""The `morphpiece` command."""

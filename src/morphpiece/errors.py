"""The one exception that bad input raises."""


class MorphPieceError(ValueError):
    """A mistake in a user's input. Its message is one line: what, where, and what to do."""

"""A shift in words: the advice, moves, warnings and the hand-over."""

"""From bytes to a grid of cells."""

"""Words and pictures. No sentence is built below this package."""

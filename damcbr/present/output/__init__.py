"""Reports as documents, and their typesetting."""

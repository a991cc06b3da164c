"""The daily cases, and how the most similar ones vote: retrieve, reuse and retain."""

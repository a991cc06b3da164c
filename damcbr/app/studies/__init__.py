"""What analysts and reviewers ask: comparisons, what-ifs and past floods."""

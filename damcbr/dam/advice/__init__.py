"""The case-based cycle: cases, retrieve, reuse, revise, retain."""

"""The pool, its gates and other outlets, and routing."""

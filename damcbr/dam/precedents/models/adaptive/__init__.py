"""`adaptive`: regressions give each move a chance, and the nearest cases correct it by what was really done."""

"""What an operator does on a shift: take advice, warn, move and hand over."""

"""Results as matplotlib figures. No Qt, no pyplot."""

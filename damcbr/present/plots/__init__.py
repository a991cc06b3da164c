"""Results as matplotlib figures and PDF pages. No Qt, no pyplot."""

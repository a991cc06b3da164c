"""The window. Thin: it shows what app/ returns, and passes on what the user asks for."""

"""A project in words: its settings, its log, and the list of dams."""

"""Results as files: tables, charts and reports."""

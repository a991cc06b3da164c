"""The sentences, number formats, tables and languages that all pages share."""

"""The Markdown context snapshot: sections, budget, provenance and the writer."""

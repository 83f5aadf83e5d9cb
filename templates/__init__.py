"""The Jinja templates, one per output format."""

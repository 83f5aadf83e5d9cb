"""Running generated code on rows derived from the rules, with one runner for each language."""

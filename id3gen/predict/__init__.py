"""Routing rows to rules, scoring tables, and writing them out."""

"""Routing rows to rules, and writing scored tables."""

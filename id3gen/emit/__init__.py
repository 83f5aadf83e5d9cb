"""Rules into code and documents."""

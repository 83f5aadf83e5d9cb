"""Rules that someone already has, with a table: count them, learn what is left open, revise."""

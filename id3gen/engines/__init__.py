"""What each SQL engine is: its dialect, keywords and connection, stated once."""

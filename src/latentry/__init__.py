"""Find the hidden causes behind a table of measurements."""

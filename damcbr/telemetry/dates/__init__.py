"""When each row was read."""

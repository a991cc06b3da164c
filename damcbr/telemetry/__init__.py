"""From a file or a DataFrame to observations."""

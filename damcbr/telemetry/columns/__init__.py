"""What each column holds, and its values."""

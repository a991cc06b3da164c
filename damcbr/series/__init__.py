"""From observations to checked days."""

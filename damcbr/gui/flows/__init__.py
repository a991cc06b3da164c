"""What happens between a click and a saved change: a dialog, a job, a message."""

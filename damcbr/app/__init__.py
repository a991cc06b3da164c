"""What a user can do, one module a use case: the one door for the commands and the window."""

"""What a user can do, named by its noun. The library, the commands and the window all come through here."""

"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Bad input. The message names the file, the place, the cause and the cure."""

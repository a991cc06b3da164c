"""`adaptive`: each kind of move gets its chance, and the nearest days on which it was made share that chance."""

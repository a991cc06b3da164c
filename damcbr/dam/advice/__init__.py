"""The advice: the state, its futures, the alarm, the release and its explanation."""

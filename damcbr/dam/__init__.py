"""From readings to cases to advice; the dam's rules; the level projection; scenarios."""

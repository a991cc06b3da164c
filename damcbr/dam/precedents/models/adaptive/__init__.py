"""`adaptive`: regressions give each move a chance, and the nearest cases correct it by what was really done.

The model thinks in moves, such as one gate more, and measures readings against the dam's own record, so neither the
datum nor the size of the pool matters. It gives two things. The precedents are the k nearest days, and none is picked
to suit the answer. The chances come from `chances`, shifted by the ring: the 5k days that began most like today.

The ring is found by what was known before today's readings. So a little more rain today cannot bring other days into
it, and the vote never falls as the water rises, which a plain vote of the nearest days cannot promise. The ring also
holds the days since the regressions were last fitted, so a new habit counts from the next day on.
"""

"""The water and the advice. At the top stand the settings, the record, and the sums that all groups share."""

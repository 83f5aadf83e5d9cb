"""Every constant of the learner, with its reason."""

BINS = 255  # the most bins of a number column in a large table; with missing, they fit a byte
EXACT_BINS_ROWS = 5000  # up to here, every distinct number is a bin of its own

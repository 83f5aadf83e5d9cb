"""Every constant of the learner, with its reason. docs/method.md describes the stages."""

# Where behaviour changes with the number of rows. A whole weight counts as so many rows, except
# in the last three, which count the rows themselves.

EXACT_FIT_ROWS = 20  # a smaller table is a worked example, too small for statistics: fit it all
FULL_PRICE_ROWS = 40  # a smaller table has no rows to spare for proof, so its splits are cheaper
EVIDENCE_ROWS = 500  # a node this large is split only if some split saves bits
LEAK_ROWS = 50  # in a smaller table, a column can fit the target by luck
EXACT_BINS_ROWS = 5000  # up to here, every distinct number is a bin of its own
FOLDS_UP_TO_ROWS = ((1000, 10), (5000, 5))  # (rows, folds): each fold costs one more training

# Counting. Only the first four can change a tree; the others trade time and memory.

BINS = 255  # the most bins of a number column in a large table; with missing, they fit a byte
LARGE_NODE_SHARE = 1 / 500  # of the rows: such a node keeps its histogram, and can be rearranged
MANY_LABELS = 32  # with more, most counts are zero, and only the others are held
COUNTS_PER_NODE = 1 << 21  # past so many cells times labels, a node is searched with labels pooled
SUBTRACTION_ROWS = 2000  # in a smaller parent, counting a child is quicker than subtracting
COUNTS_PER_REQUEST = 1 << 25  # bounds the memory that one answer from the source takes
COUNTS_PER_SEARCH = 1 << 18  # keeps the search's arrays in the processor's cache

# Searching a column for its best split.

CUT_PENALTY_FACTOR = 1.25  # cuts overfit a little more than their bits account for
PLAUSIBILITY_BITS = 3  # a cut that gains this much less than another is half as plausible
PLAUSIBILITY_PRECISION = 20  # in binary digits: a cut a millionth as plausible does not count
POWER_ITERATIONS = 3  # enough to order categories, which needs only a rough principal axis
CATEGORY_PRIOR_ROWS = 1  # average rows added to each category, so that rare ones sort mid-way

# Choosing among the columns, and growing.

SPLIT_INFORMATION_OFFSET = 0.1  # added to the gain ratio's divisor, or it would favour slivers
XOR_DEPTH = 3  # above this depth an even node is split without evidence: in XOR no column tells
XOR_MAJORITY = 0.6  # a node is even if its commonest label has less than this share
SPLIT_ERRORS = 1  # a node needs more errors than this, since mending one row proves nothing
SPLIT_DEVIATIONS = 1.5  # it also needs this many standard deviations of a leaf's errors
MANY_LABELS_ERRORS = 2 / 3  # of its rows: a node with more errors has over three labels to part
PRIOR_LEAVES = 4  # added to the leaves, so that the first levels' errors are not taken for noise

# Placing a cut.

WINDOW_BINS = 3  # on each side of the winning bin boundary, where the exact cut is sought
ROUNDING_DIGITS = 6  # a rounder cut may give up at most the bits of this many digits
WIDE_STRETCH_DIVISOR = 10  # in an empty stretch of over a tenth of the range, cut near the middle
CUT_DIGITS = 19  # significant digits to try, which is more than a double holds
CUT_PLACES = 15  # roundness is measured from 10^15 down to 10^-15
DECIMAL_PRECISION = 60  # digits of decimal arithmetic, far more than any cut keeps
FLOAT32_LIMIT = 3e38  # a little further, conversion to a 32-bit float overflows

# Pruning. Costs are in wrong rows.

LEAF_COST = 0.3  # of each further leaf, even in a table with no noise
SPLIT_BIT_COST = 0.18  # of each bit that names a split: the more choice, the more luck
IMPURITY_BIT_COST = 0.2  # of two trees with equal errors, the one with purer leaves does better
NOISE_FACTOR = 1.2  # a split mends about FACTOR × (errors per leaf)^POWER errors by chance,
NOISE_POWER = 0.4  # which is close to the standard deviation of a leaf's errors
CALIBRATION_ROUNDS = 4  # that noise and the pruned tree depend on each other, and soon agree
NOISE_TEST_LABEL_BITS = 200  # in fewer, even a real pattern may fail the test for pure noise
NOISE_TEST_BITS = 5  # chance saves this many in under one table in 32

# Fitting an exact table.

THIN_GRID_ROWS = 4  # with fewer for each combination of values, one split may show no evidence

# Limits on the tree as it is grown, which keep a run to minutes and about a gigabyte.

MAX_RULES = 200_000
MAX_COUNTS = 10_000_000  # rules times labels, since each rule holds a count of every label

# Rearranging.

REARRANGE_ROUNDS = 12  # each costs more requests, which in a database are scans
REARRANGE_TRIES = 3  # other first tests for one node, each of which regrows its subtree
REARRANGE_NODES = 300  # the most new nodes to grow for nothing
NODES_PER_SAVED_LEAF = 5  # and this many more for each leaf saved, so that success goes on
COPY_ROWS_DIVISOR = 100  # a test that under a hundredth of a subtree's rows meet is no copy
SAME_CUT_SHARE = 0.02  # of a column's bins: cuts this close differ only by noise
SAME_GROUP_SHARE = 2 / 3  # of a group's values, since rare values fall on either side

# Fitting a budget of rules.

BUDGET_LEVELS = 4  # how far down other tests are tried; a small tree has few levels
BUDGET_TRIES = 2  # other columns for each node there, each of which grows a subtree
BUDGET_SPLIT_FACTOR = 0.5  # the limit itself guards against overfitting, so splits cost less

# Risk bands.

ANECDOTE_ROWS = 5  # fewer rows of a label are an anecdote, and set no band apart
BAND_ROWS_FACTOR = 0.75  # a band's fewest rows are this times the square root of the table's,
BAND_ROWS = (10, 50)  # within these: fewer give no rate, and more would blur a pocket of fraud
COLUMN_PRIOR_FACTOR = 1.5  # the bits that a column pays for having gained half as much elsewhere
POLICY_IMPURITY_SHARE = 0.02  # a tree that leaves no more impurity has found an exact policy
POLICY_BITS = 10  # one that describes the rows in this many fewer bits has found a noisy one
BANDS_TEST_BITS = 3  # bands must save this many, which keeps noise at one rule
BAND_SPLIT_FACTOR = 0.2  # under a limit, a doubtful split is cheap: it ranks no worse than a tie
BAND_LEVELS = 3  # under a limit, how far down a second column is tried
RIVAL_BITS = 10  # the penalty of that column, since the better of two subtrees is partly luck
SPLITS_PER_BAND = 2  # under a limit, growth follows the best splits: this many for each band

# Keeping a rate monotone.

MONOTONE_TRIES = 3  # other columns for the first split, each of which grows a tree

# Weights.

COUNT_DIGITS = 4  # of a weighted count, whose factors have only six significant digits
UNEVEN_SHARE = 0.1  # of the rows: weights that leave less evidence than this get a remark

# Estimating accuracy.

AMPLE_ROWS_PER_RULE = 500  # with this many a tree can hardly memorise, so no rows are held out
HOLDOUT_FOLDS = 5  # other large tables hold out one fold of these, for one more training
LUCK_DEVIATIONS = 0.5  # of its errors, which each rule is taken to have saved by chance
NOTED_DIFFERENCE = 0.03  # of accuracy, between cases that training saw and new ones,
NOTED_ERRORS = 2  # and it must be so many standard errors too
SETTLED_ROWS = (50_000, 50)  # in so large a table, cases with so many rows are all that there are
SMALL_ALLOWANCE = 0.01  # of accuracy: in a pruned tree, one so small is right to about a third
RARE_ROWS_PER_RULE = 250  # with fewer of the rarer kind, a model's own rows flatter its ranking
RANKED_FOLDS_ROWS = 50_000  # up to here all folds rank, since one has too few of a rare label
SORTED_ROWS = 200_000  # in place, every scan of a fold sorts the rows, which is slow past this

# Finding repeated cases.

SLICE_ROWS = 50_000  # of a larger table, about so many rows are examined
LEAST_REPEATED_SHARE = 0.02  # of the rows; fewer repeats cannot move an estimate far
AGREEING_SHARE = 0.7  # of the pairs within a case; with fewer, the rows were labelled apart
CASES_PER_CHOICE = 100  # with more for each rule and listed value, few can be learnt by heart
LEAST_CASES = 10  # fewer are a table that its reader sees whole, and too few to hold any out
FEW_CASES = 50  # up to so many, if each comes often, they are likely all that there are
OFTEN_ROWS = 10  # a case that comes often has so many rows
UNEVEN = 0.5  # the variance of those rows over their mean: 1 by chance, 0 for a table pasted again
CASES_PER_LABEL = 4  # with fewer, the labels are names that are looked up
TIMES_CHANCE = 2  # copies make at least so many times the pairs that chance would,
TIMES_CHANCE_IN_PART = 100  # or this many, if the rows differ in columns that are not tested

# Recording the training rows.

QUANTILES = 10  # the custom for a population stability index

# Warning of leaks.

LEAK_MINORITY_ROWS = 10  # with fewer outside the commonest label, a column can fit them by luck
LEAK_ERROR_SHARE = 0.05  # a leak leaves at most this share of the commonest label's errors
LEAKS_NAMED = 3  # more would bury the summary

# Tolerances, which keep rounding errors from choosing between equals.

TIE = 1e-9  # gains and costs this close are equal; per row, wherever they grow with the rows
TIE_DIGITS = 9  # the same, for figures that are rounded and then compared
TINY = 1e-300  # stands for zero in a logarithm or a divisor, and changes no other figure

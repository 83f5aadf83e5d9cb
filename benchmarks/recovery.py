"""Learn random policies from their logs, and score the rules on fresh rows without noise.

python benchmarks/recovery.py [--rows N] [--noise SHARE] [--policies N]
"""

import argparse
from statistics import geometric_mean

from policies import Policy, Shape

import id3gen

TEST_ROWS = 100_000


def recover(seed, rows, noise):
    """The accuracy of the learnt rules, and their number over the policy's leaves."""
    shape = Shape(seed=seed, noise=noise)
    model = id3gen.train(Policy(shape).log(rows), target="label")
    test = Policy(Shape(seed=seed, noise=0)).log(TEST_ROWS, sample=1)
    accuracy = (model.predict(test) == test["label"].to_numpy()).mean()
    return accuracy, len(model.rules) / shape.leaves


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--noise", type=float, default=0.0)
    parser.add_argument("--policies", type=int, default=20)
    options = parser.parse_args()
    results = [recover(seed, options.rows, options.noise) for seed in range(options.policies)]
    accuracies, sizes = zip(*results, strict=True)
    print(
        f"Accuracy: {sum(accuracies) / len(results):.2%} on average, {min(accuracies):.2%} at worst"
    )
    print(f"Rules ÷ leaves: {geometric_mean(sizes):.2f} on average, {max(sizes):.2f} at worst")
    print(f"No more rules than leaves: {sum(size <= 1 for size in sizes)} of {len(results)}")


if __name__ == "__main__":
    main()

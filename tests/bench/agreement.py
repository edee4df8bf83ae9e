"""Ways to see that a peer did imgfilter's job, although its borders and rounding differ.

`digest` reduces an output to something small, and `check` compares two digests.
"""

import numpy as np


class Pixels:
    @staticmethod
    def digest(output, _source):
        """Some pixels of the middle half, or of a volume's middle half."""
        sides = [slice(n // 4, n - n // 4, 5) if n > 4 else slice(None) for n in output.shape]
        return output[tuple(sides)].astype(np.float32)

    @staticmethod
    def check(ours, theirs):
        difference = np.abs(ours - theirs).mean()
        assert difference <= 0.02 * ours.max(), f"it differs by {difference:g} on average"


class Pattern(Pixels):
    """For a filter whose levels each library defines in its own way."""

    @staticmethod
    def check(ours, theirs):
        correlation = np.corrcoef(ours.ravel(), theirs.ravel())[0, 1]
        assert correlation > 0.7, f"its correlation with imgfilter's is {correlation:g}"


class Clusters:
    @staticmethod
    def digest(output, source):
        """The mean squared error."""
        return np.square(output.reshape(source.shape)[::7].astype(np.float32) - source[::7]).mean()

    @staticmethod
    def check(ours, theirs):
        """imgfilter may not win by clustering worse."""
        assert ours <= 1.05 * theirs + 1 < 10 * ours, f"its error is {theirs:g}, and ours {ours:g}"


class SpatialClusters(Clusters):
    """The peers cluster by colour alone, so their error is the smaller."""

    @staticmethod
    def check(ours, theirs):
        assert 0 < theirs <= 10 * ours, f"its error is {theirs:g}, and ours {ours:g}"


class Count:
    """The output is the number of objects."""

    @staticmethod
    def digest(output, _source):
        return int(output)

    @staticmethod
    def check(ours, theirs):
        assert ours == theirs, f"it finds {theirs} objects, not {ours}"


class Coverage:
    @staticmethod
    def digest(output, source):
        return np.count_nonzero(output) / source.size

    @staticmethod
    def check(ours, theirs):
        assert ours / 2 < theirs < 2 * ours, f"it marks {theirs:g} of the pixels, not {ours:g}"


class Found(Coverage):
    """For a peer that can only look for something similar."""

    @staticmethod
    def check(ours, theirs):
        assert ours and theirs, "nothing is found"

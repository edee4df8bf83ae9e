"""ImageJ, through the oracle: a program that runs imgfilter's chains in it."""

from functools import cache

from product import execute


@cache
def oracle_ms(oracle, chain, path):
    return float(execute([oracle, "--time", "1", chain, path]).stdout.split()[0])


class ImageJ:
    def __init__(self, oracle):
        self.oracle = oracle

    def ms(self, words, path):
        """Warm, on every core, and without files; None where it has no such filter."""
        if not self.oracle or words[0] in ("formula", "kmeans") or "/" in words[0]:
            return None
        return oracle_ms(self.oracle, " ".join(words), path)

"""The methods of Fiji's Auto Threshold, as plainly as NumPy allows, from their mathematics.

Each takes a histogram whose first and last bins are used, and gives a level or -1.
"""

import numpy as np


def rounded(v):
    return np.floor(v + 0.5)


def wrapped(v):
    return v.astype(np.int32).astype(float)


def means(h, t):
    """Of the classes at or below t, and above it."""
    i = np.arange(len(h))
    return [i[c] @ h[c] / h[c].sum() if h[c].any() else np.float64(0) for c in (i <= t, i > t)]


def best(h, score, least=-np.inf):
    """The lowest level with the greatest score. An empty bin ties with the one before."""
    levels = np.flatnonzero(h)
    scores = np.nan_to_num([score(t) for t in levels], nan=-np.inf, neginf=-np.inf)
    return levels[scores.argmax()] if scores.max() > least else -1


def log_or_zero(v):
    return np.log(v) if v > 0 else 0


def default(h):
    for t in range(len(h)):
        middle = sum(means(h, t)) / 2
        if t + 2 > middle or t + 3 >= len(h):
            break
    return rounded(middle)


def fuzziness(h, t, adjust):
    i = np.flatnonzero(h)
    u = 1 / (1 + abs(i - adjust(np.where(i <= t, *means(h, t)))) / (len(h) - 1))
    return (h[i] * (-u * np.log(u) - (1 - u) * np.log(1 - u)))[u <= 0.999999].sum()


def huang(h):
    return best(h, lambda t: -fuzziness(h, t, np.asarray))


def huang2(h):
    return best(h, lambda t: -fuzziness(h, t, rounded))


def two_peaks(h):
    """The smoothed histogram and its peaks, or None."""
    for _ in range(10001):
        peaks = 1 + np.flatnonzero((h[1:-1] > h[:-2]) & (h[1:-1] > h[2:]))
        if len(peaks) == 2:
            return h, peaks
        padded = np.pad(h, 1)
        h = (padded[:-2] + h + padded[2:]) / 3
    return None


def intermodes(h):
    found = two_peaks(h)
    return found[1].sum() // 2 if found else -1


def first_of(flags, start=0):
    return start + flags.argmax() if flags.any() else -1


def minimum(h):
    h, _ = two_peaks(h) or (np.zeros(3), None)
    return first_of((h[1:-1] < h[:-2]) & (h[1:-1] <= h[2:]), 1)


def isodata(h):
    for t in range(2 + np.flatnonzero(h[1:])[0], len(h) - 1):
        if t == rounded((int(means(h, t - 1)[0]) + int(means(h, t)[1])) / 2):
            return t
    return -1


def li(h):
    estimate = means(h, len(h))[0]
    while True:
        t = int(estimate + 0.5)
        low, high = means(h, t)
        following = int(np.nan_to_num((low - high) / (np.log(low) - np.log(high))) + 0.5)
        if abs(following - estimate) <= 0.5:
            return t
        estimate = following


def mean(h):
    return int(means(h, len(h))[0])


def minerror(h):
    i, counts = np.arange(len(h)), h.astype(int)
    terms = np.array([h, wrapped(i * counts), wrapped(i * i * counts)])
    t = mean(h)
    for _ in range(10000):
        (a, b, c), (d, e, f) = terms[:, i <= t].sum(1), terms[:, i > t].sum(1)
        mu, nu, p, q = b / a, e / d, a / h.sum(), d / h.sum()
        s, u = c / a - mu * mu, f / d - nu * nu
        w0, w1 = 1 / s - 1 / u, mu / s - nu / u
        w2 = mu * mu / s - nu * nu / u + np.log10(s * (q * q) / (u * (p * p)))
        following = np.floor((w1 + np.sqrt(w1 * w1 - w0 * w2)) / w0)
        if np.isnan(following) or following == t:
            break
        t = following
    return t


def moments(h):
    i, p = np.arange(len(h)), h / h.sum()
    m1, m2, m3 = (np.cumsum(wrapped(i**power) * p)[-1] for power in (1, 2, 3))
    c0, c1 = (m1 * m3 - m2 * m2) / (m2 - m1 * m1), (m2 * m1 - m3) / (m2 - m1 * m1)
    low, high = (0.5 * (-c1 + sign * np.sqrt(c1 * c1 - 4 * c0)) for sign in (-1, 1))
    return first_of(np.cumsum(p) > (high - m1) / (high - low))


def otsu(h):
    p = 1 / h.sum() * h
    shares, moments_to = np.cumsum(p), np.cumsum(np.arange(len(h)) * p)
    gap = moments_to[-1] * shares - moments_to
    scores = np.nan_to_num(gap * (gap / (shares * (1 - shares))))
    return scores.argmax() if scores.max() > 0 else -1


def percentile(h):
    return abs(np.cumsum(h) / h.sum() - 0.5).argmin()


def best_split(h, score, least=0):
    """`score` takes the used bins' shares in each class, as parts of that class."""
    p = h / h.sum()
    shares = np.cumsum(p)

    def score_of(t):
        if abs(1 - shares[t]) < 2**-52:
            return np.nan
        low, high = p[: t + 1], p[t + 1 :]
        return score(low[low > 0] / shares[t], high[high > 0] / (1 - shares[t]))

    return best(h, score_of, least)


def maxentropy(h):
    return best_split(h, lambda *classes: -sum(p @ np.log(p) for p in classes))


def renyientropy(h):
    half = best_split(h, lambda a, b: 2 * log_or_zero(np.sqrt(a).sum() * np.sqrt(b).sum()))
    a, b, c = sorted(max(t, 0) for t in (maxentropy(h), half, yen(h)))
    weights = {(True, False): (0, 1, 3), (False, True): (3, 1, 0)}
    u, v, w = weights.get((b - a <= 5, c - b <= 5), (1, 2, 1))
    shares = np.cumsum(h / h.sum())
    between = shares[c] - shares[a]
    low, high = shares[a] + 0.25 * between * u, 1 - shares[c] + 0.25 * between * w
    return int(a * low + 0.25 * b * between * v + c * high)


def shanbhag(h):
    def information(p):
        return p @ np.log(1 - 0.5 * (np.cumsum(p) - p))

    return best_split(h, lambda a, b: -abs(information(a) - information(b[::-1])), -np.inf)


def triangle(h):
    top, peak = len(h) - 1, h.argmax()
    is_mirrored = peak < top - peak
    if is_mirrored:
        h, peak = h[::-1], top - peak
    length = np.sqrt(h[peak] ** 2 + peak**2)
    along, up = h[peak] / length, -peak / length
    level = (along * np.arange(peak + 1) + up * h[: peak + 1] - up * h[0]).argmax() - 1
    return top - level if is_mirrored else level


def yen(h):
    return best_split(h, lambda a, b: -log_or_zero((a @ a) * (b @ b)))


METHODS = [
    *[default, huang, huang2, intermodes, isodata, li, maxentropy, mean, minerror, minimum],
    *[moments, otsu, percentile, renyientropy, shanbhag, triangle, yen],
]

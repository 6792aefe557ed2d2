"""Times things side by side, and prints a ratio against its target."""

import time
from statistics import median


def race(contenders, *, repeat=1, rounds=9, clock=time.perf_counter):
    """Median seconds for one call of each. They take turns, so that a busy moment falls on all alike."""
    seconds = {name: [] for name in contenders}
    for contender in contenders.values():
        contender()
    for _ in range(rounds):
        for name, contender in contenders.items():
            began = clock()
            for _ in range(repeat):
                contender()
            seconds[name].append((clock() - began) / repeat)
    return {name: median(taken) for name, taken in seconds.items()}


def shown(seconds):
    return (
        f"{seconds * 1e6:.1f} us"
        if seconds < 1e-3
        else f"{seconds * 1e3:.1f} ms"
        if seconds < 1
        else f"{seconds:.2f} s"
    )


def faster(work, ours, peer, theirs, target=None):
    _row(
        work,
        ours,
        peer,
        theirs,
        f"{theirs / ours:.2f}x faster" if ours <= theirs else f"{ours / theirs:.2f}x slower",
        target and f"{target}x",
        target and theirs / ours >= target,
    )


def within(work, ours, peer, theirs, target=None):
    _row(
        work,
        ours,
        peer,
        theirs,
        f"{ours / theirs:.2f}x its time",
        target and f"within {target}x",
        target and ours / theirs <= target,
    )


def _row(work, ours, peer, theirs, ratio, target, is_met):
    verdict = f"{target}: {'met' if is_met else 'MISSED'}" if target else ""
    print(f"| {work} | {shown(ours)} | {peer} {shown(theirs)} | {ratio} | {verdict} |", flush=True)

"""Counts the findings of subjects whose defects are known. Usage: python measure_findings.py catalogue|blind|pairs"""

import sys
from collections import Counter
from zlib import crc32

import blind
from broken import CATALOGUE
from featured import FEATURE_CASES
from harness import report_on
from pairs import pairs, shows_both


def full_report(subject):
    # The relay of these gateways holds each stream back, which would be a second defect.
    cases = FEATURE_CASES if subject.name == "featured" else ()
    return report_on(subject, *cases, timeout=2 if subject.kind in ("gateway", "runtime") else 10)


def single_defects(group):
    if group == "blind":
        blind.load()
        return [(each.name, each.subject(each.dialect)) for each in blind.FAULTY]
    # The two runtimes for LIFE-12 can run one batch of tools and nothing else.
    named = {each.name: each for each in CATALOGUE if each.requirement != "LIFE-12"}
    return [
        (name, each.subject(each.dialects[(crc32(name.encode()) + 1) % len(each.dialects)]))
        for name, each in named.items()
    ]


def main(group):
    counts = Counter()
    if group == "pairs":
        for first, second, subject in pairs(20, seed=2):
            counts[is_right := shows_both(report := full_report(subject), first, second)] += 1
            if not is_right:
                print(first.name, second.name, [each.title for each in report.findings], flush=True)
    else:
        for name, subject in single_defects(group):
            counts[len(findings := full_report(subject).findings)] += 1
            if len(findings) != 1:
                print(name, [f"{each.title} ({len(each.cases)})" for each in findings], flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main(sys.argv[1])

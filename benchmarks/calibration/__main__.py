"""Prints the calibration table as Markdown. The exit status is 1 if a rate is outside its limit."""

import argparse
import sys

from threadpoolctl import threadpool_limits

from benchmarks.calibration.cases import find_case_modules


def main() -> int:
    modules = find_case_modules()
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"any of {', '.join(modules)}; all by default")
    parser.add_argument("--quick", action="store_true", help="run the test suite's few trials")
    arguments = parser.parse_args()
    if unknown_names := sorted(set(arguments.cases) - set(modules)):
        parser.error(f"unknown cases: {', '.join(unknown_names)}")
    threadpool_limits(1)
    print("| column | scenario | kind | nominal | measured | trials |\n|---|---|---|---|---|---|")
    failure_count = 0
    for name in arguments.cases or modules:
        for result in modules[name].measure_calibration(arguments.quick):
            passes = result.is_consistent_with_limit if arguments.quick else result.is_within_limit
            failure_count += not passes
            print(
                f"| `{result.table}.{result.column}` | {result.scenario} | {result.kind} "
                f"| {result.nominal_level:.0%} | {result.measured_rate:.1%}"
                f"{'' if passes else ' (outside the limit)'} | {result.trial_count:,} |",
                flush=True,
            )
    return int(failure_count > 0)


if __name__ == "__main__":
    sys.exit(main())

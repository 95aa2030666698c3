"""Measure the time and memory of the whole `reproduce-table3` command, once it is compiled."""

from commands import cost
from joblib import cpu_count


def main():
    cost("reproduce-table3", "--dataset", "iris")  # This fills numba's cache.
    seconds, megabytes = cost("reproduce-table3")
    print(f"{seconds:.0f} s on {cpu_count()} cores; the largest process took {megabytes:.0f} MB.")


if __name__ == "__main__":
    main()

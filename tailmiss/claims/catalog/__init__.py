"""One file for each claim of the theory. Each defines `CLAIM`."""

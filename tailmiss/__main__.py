"""`python -m tailmiss`."""

import sys

from tailmiss.cli import main

if __name__ == "__main__":
    sys.exit(main())

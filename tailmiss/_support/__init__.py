"""Private plumbing that several parts of the package share."""

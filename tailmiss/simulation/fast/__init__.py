"""The tuned engine. Importing any module here loads Numba."""

"""Searches that propose certificates and points. A mistake here can lose a verdict, and cannot make a wrong one."""

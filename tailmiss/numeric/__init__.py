"""The numeric home of each formula. Private: the public names are in `tailmiss` and `tailmiss.precise`."""

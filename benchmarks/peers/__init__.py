"""toolglass beside five agent frameworks and a bare loop, against one mock in one run."""

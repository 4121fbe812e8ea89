"""Number formats, rounding and comparison: what the arithmetic instructions have in common."""

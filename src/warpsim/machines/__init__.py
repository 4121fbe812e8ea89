"""Descriptions of machines, and what fits on them."""

"""Answers drawn from the two engines."""

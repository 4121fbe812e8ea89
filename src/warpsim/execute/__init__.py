"""What a kernel computes."""

"""The memory spaces: where an access lands, whether it may, and what it is counted as."""

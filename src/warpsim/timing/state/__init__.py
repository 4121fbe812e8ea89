"""The records that compiled code reads and updates in place."""

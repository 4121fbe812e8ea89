"""The `warpsim` command."""

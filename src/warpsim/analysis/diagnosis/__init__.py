"""What limits a launch, and where in its code."""

"""What each instruction means, one file a family. Every module here is imported for its definitions."""

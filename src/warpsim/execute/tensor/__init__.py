"""The tensor cores: their number formats, their arithmetic, and where their operands lie."""

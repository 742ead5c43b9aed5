"""Every feature, timed through each interface that has it."""

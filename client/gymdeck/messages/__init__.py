"""Every piece of data that crosses a process boundary, defined once."""

"""The connected workers, what they can run, and their short jobs."""

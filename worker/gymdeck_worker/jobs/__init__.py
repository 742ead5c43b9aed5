"""What a job process does."""

"""The one training loop, and what it does beside learning."""

"""Making, wrapping, stepping and drawing environments."""

"""What viewers get: charts, updates and played episodes."""

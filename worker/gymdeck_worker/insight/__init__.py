"""Looking inside a trained policy: its episodes, its maps, and its export."""

"""Gymnasium spaces, as the arrays that algorithms work on."""

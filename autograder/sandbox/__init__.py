"""Runs student code, confined. This room imports no other."""

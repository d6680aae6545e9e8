"""Simulated classes, made from sample answers, for the demo and the benchmark."""

"""How each assignment is marked: one module for each, named after it."""

"""The mathematics of the course, once, in one module for each topic."""

"""Input makers too long to sit beside their rubrics."""

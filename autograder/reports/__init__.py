"""Results out: feedback for students, and reports for staff."""

"""Canvas and Moodle: rosters and archives in, grades and feedback out."""

"""`plylab check --like` checks a student's search, or those of a whole class."""

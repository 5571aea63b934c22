"""Turn files and overrides into frozen studies, and refuse all bad input."""

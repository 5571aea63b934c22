"""Files and overrides become checked, frozen studies here, and all bad input is refused."""

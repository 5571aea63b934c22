"""These modules write the report: its page, tables and figures."""

"""Write the report: its page, tables and figures."""

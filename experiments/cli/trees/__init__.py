"""`plylab tree`: one trace of a search, as text, a drawing, a PDF and a page."""

"""Put the outcomes of claims and hypotheses into words and figures."""

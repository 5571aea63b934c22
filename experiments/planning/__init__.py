"""Turn a frozen study into a stream of trials."""

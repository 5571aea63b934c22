"""Every command ends with one of these exit codes."""

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

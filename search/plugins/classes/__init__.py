"""A user's class plays from a process of its own, so that its faults stay there."""

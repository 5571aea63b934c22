"""A user's class or another program plays from a process of its own, so its faults stay there."""

"""Tell a user's code from any other, by the name of its module."""

import inspect

MODULE_PREFIX = "plylab_plugin_"


def is_users(thing: object) -> bool:
    name = thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", "")
    return str(name).startswith(MODULE_PREFIX)

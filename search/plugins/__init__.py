"""Plug-ins are the user's own games, evaluators, algorithms and players: `FILE.py:name`.

Their files: `sources` names a plug-in, `modules` imports it, `folders` and `scratch` see which
files it uses, and `bundles` carries those. `definitions` makes a file of a script's function.

Interpreted: `adapters`, `chance_adapter`, `games` and `policies` put it behind the contract, and
check each result.

Compiled: `compilable_copies` copies it, `jit` makes a copy compute as Python would, and `compiling`
and `self_checking` build a kernel and compare it with the interpreter.
"""

"""A search for sequences of commands and events under which Hoist breaks a promise.

moves.py chooses steps from commands.py and acts.py, and script.py spells them. stage.py plays them
on the real daemon of rig.py, with the acts of world.py. oracle/ judges each of Hoist's statements.
search.py repeats that and shortens what fails. docs/testing.md says how to run it.
"""

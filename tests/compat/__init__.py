"""What each release stored and answered, which every later one must still honour.

`make compat` records the current version in a folder of that name. A released folder never changes.
"""

"""The scenarios of the crash walk and the soak; see tests/chaos/scenario.py."""

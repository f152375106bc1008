"""`make test-workspace`: does Hoist fit the workspace that the usual variables name?"""

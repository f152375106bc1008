# A real workspace, named by Databricks' usual variables. docs/testing.md says what is done there.

.PHONY: test-workspace

test-workspace: ## Try Hoist and its assumptions on the workspace in DATABRICKS_HOST
ifeq ($(DATABRICKS_HOST)$(DATABRICKS_CONFIG_PROFILE),)
	@echo "No workspace is named in DATABRICKS_HOST or DATABRICKS_CONFIG_PROFILE: nothing to do."
else
	@$(MAKE) --no-print-directory all
	@HOIST_BUILD=build PYTHONPATH=tests $$(scripts/venv)/bin/python -m workspace
endif

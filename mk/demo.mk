# The guided tour and the sandbox of demo/, on the local warehouse.

.PHONY: demo sandbox

DEMO = PYTHONPATH=tests $$(scripts/venv)/bin/python -m

demo: all ## Migrate a small estate on local Spark, showing each command
	@scripts/need spark
	@$(DEMO) demo.tour

sandbox: all ## Leave that estate and a daemon running, to try commands on
	@scripts/need spark
	@$(DEMO) demo.sandbox

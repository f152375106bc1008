# The long runs of tests/chaos. docs/failures.md says what they check.

.PHONY: soak walk disk-walk

CHAOS = PYTHONPATH=tests $$(scripts/venv)/bin/python -m

soak: asan ## Random faults, kills and commands (ARGS='--seed 7 --spark-kills 0')
	@scripts/need spark
	$(CHAOS) chaos.soak $(ARGS)

walk: asan ## Kill the daemon at every step of every scenario (ARGS=a_scenario)
	$(CHAOS) chaos.walk $(ARGS)

disk-walk: asan ## Fail each write and sync of the store in turn
	$(CHAOS) chaos.disk

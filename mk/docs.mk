.PHONY: docs

docs: all ## Write docs/commands.md and docs/errors.md from the code
	scripts/reference commands build/hoistctl > docs/commands.md
	scripts/reference errors > docs/errors.md

.PHONY: docs

docs: all ## Write docs/commands.md, docs/errors.md and conf/hoistd.conf from the code
	scripts/reference commands build/hoistctl > docs/commands.md
	scripts/reference errors > docs/errors.md
	@$(MAKE) --no-print-directory $(OUT)/tests/tools/example_settings
	$(OUT)/tests/tools/example_settings > conf/hoistd.conf

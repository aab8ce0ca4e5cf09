# The real hosts are large, so they are installed once, outside the repository.
HOSTS_DIR ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/elis-test-hosts
CONDA ?= $(or $(shell command -v micromamba || command -v mamba || command -v conda),$(error test-hosts needs micromamba, mamba or conda to install Node 24))

.PHONY: test-hosts hosts-install

test-hosts: hosts-install ## Run the four real hosts offline, and the MCP conformance checks (Linux)
	ELIS_TEST_HOSTS_DIR="$(HOSTS_DIR)" go test -tags hosts -count=1 -timeout 20m $(HOSTS_FLAGS) ./e2e/hosts

hosts-install:
	@test -x "$(HOSTS_DIR)/node/bin/node" || "$(CONDA)" create -y -q -p "$(HOSTS_DIR)/node" --override-channels -c conda-forge nodejs=24
	@cmp -s e2e/hosts/package.json "$(HOSTS_DIR)/installed.json" || { \
		cp e2e/hosts/package.json "$(HOSTS_DIR)/" && cd "$(HOSTS_DIR)" && \
		PATH="$(HOSTS_DIR)/node/bin:$$PATH" npm install --ignore-scripts --no-audit --no-fund && \
		cp package.json installed.json; }

OIDC_PROVIDER := bin/oidc-provider

.PHONY: test-browser

# Needs npm, and Chromium on PATH or in CHROMIUM. SCREENSHOTS is a folder for a picture of each page.
test-browser: $(OIDC_PROVIDER)/provider.js
	OIDC_PROVIDER="$(CURDIR)/$<" SCREENSHOTS="$(abspath $(SCREENSHOTS))" go test -count=1 -timeout 10m -tags browser ./e2e/browser

$(OIDC_PROVIDER)/provider.js: $(wildcard e2e/browser/provider/*.js*)
	mkdir -p $(OIDC_PROVIDER)
	cp e2e/browser/provider/package*.json $(OIDC_PROVIDER)
	npm ci --prefix $(OIDC_PROVIDER) --ignore-scripts --no-audit --no-fund
	cp e2e/browser/provider/provider.js $@

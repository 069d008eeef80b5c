.PHONY: build test race lint e2e browser generate picture ci

build: ## Build ./enidrift
	go build ./cmd/enidrift

test: ## Run the tests that need only Go
	go test ./...

race: ## Run them under the race detector
	go test -race ./...

lint: ## Check formatting, types and lint
	.ci/lint

e2e: ## Test against real Terraform and moto, and the chart against a real API server
	internal/testing/e2e/run
	internal/testing/deploytest/run

browser: ## Test the HTML page in headless Chromium
	.ci/browser

generate: ## Rewrite the parts of the docs that come from the code
	go test ./internal/app -run TestDocs -update

picture: ## Take the README's picture of the demo's page again
	.ci/browser -run InBrowser/the_picture -picture $(CURDIR)/docs/demo.png

ci: ## Run what CI runs
	.ci/run

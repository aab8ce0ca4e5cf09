// Package browser tests sign-in and consent in Chromium, against a real OIDC
// provider. Its tests have the build tag browser; `make test-browser` runs them.
package browser

package pricing

import (
	"regexp"
	"strings"
)

var (
	// Gateways put a path or a region and vendor in front: "openrouter/x/", "us.anthropic.".
	gatewayPrefix = regexp.MustCompile(`^(.*/)?((\w+\.)?(anthropic|openai|google)\.)?`)
	// A snapshot date, a release channel or a context size does not change which model it is.
	releaseSuffix = regexp.MustCompile(`(-(latest|preview|customtools|v\d+:\d+|\d{8}|\d{4}-\d\d-\d\d|\d\d-\d{4}|\d\d-\d\d|00\d)|\[\w+\])+$`)
	separators    = strings.NewReplacer(".", "-", "_", "-", " ", "-", "@", "-")
)

// normalize reduces the spellings of one model name to one key. It never
// shortens a version, so that a new model is unknown rather than priced as its predecessor.
func normalize(name string) string {
	name = gatewayPrefix.ReplaceAllString(strings.ToLower(strings.TrimSpace(name)), "")
	return releaseSuffix.ReplaceAllString(separators.Replace(name), "")
}

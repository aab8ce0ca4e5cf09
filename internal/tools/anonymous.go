package tools

import (
	"slices"

	"github.com/google/jsonschema-go/jsonschema"
)

// OfferAnonymous shows anonymous_client_id in the schemas of the calls that continue a plan.
// Hosts pay for every key, so a server without anonymous plans does not show it.
func OfferAnonymous(all []*Tool) {
	const key = "anonymous_client_id"
	for _, t := range all {
		if slices.Contains([]string{Submit, Next, Finish}, t.Name) {
			t.Schema.Properties[key] = &jsonschema.Schema{Type: "string", Description: "If start returned one; executors need it too"}
			t.Schema.PropertyOrder = append(t.Schema.PropertyOrder, key)
		}
	}
}

// claiming gives an anonymous caller the identity that its arguments name.
func (c Call) claiming(arguments any) Call {
	if a, ok := arguments.(interface{ ClaimedID() string }); ok {
		c.Caller = c.Caller.Claiming(a.ClaimedID())
	}
	return c
}

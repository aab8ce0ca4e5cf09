// Package seeded makes property tests repeatable: they run on one fixed seed
// unless -rapid.seed gives another.
package seeded

import (
	"flag"
	"os"
	"testing"
)

// Fix sets the default seed. Call it before the tests' flags are parsed.
func Fix() {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// Main is a TestMain for a package that needs no other setup.
func Main(m *testing.M) {
	Fix()
	os.Exit(m.Run())
}

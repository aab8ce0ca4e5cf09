package e2e

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/args"
	"github.com/elis-mcp/elis/internal/cursor"
	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/tools"
)

func TestSetupManifestAndUpdateNeeded(t *testing.T) {
	h := newHost(t, shared)
	body, err := h.raw(tools.Setup, `{"hosts":"Claude-Code","components":"[\"rule\",\"COMMAND\"]"}`)
	require.NoError(t, err)
	require.NotContains(t, string(body), h.Key)
	require.Contains(t, string(body), shared.URL+"/api/mcp/claude")
	var manifest hosts.Manifest
	require.NoError(t, json.Unmarshal(body, &manifest))
	require.Len(t, manifest.Files, 2)
	h.refused(tools.Setup, `{"hosts":["emacs"]}`, fault.InvalidArguments, "emacs")

	for version, want := range map[string]bool{"": false, manifest.ManifestVersion: false, "0": true} {
		require.Equal(t, want, h.start(cursor.StartArgs{SetupVersion: args.ID(version)}).SetupStatus.UpdateNeeded, version)
	}
}

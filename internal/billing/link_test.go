package billing

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/elis-mcp/elis/internal/access"
)

func signingWith(t *testing.T, secret string) *Service {
	t.Helper()
	key, err := access.LoadSecretKey(secret, "")
	require.NoError(t, err)
	return New(Options{Settings: goodSettings(), FeeShare: 0.2, LinkKey: key})
}

func TestALinkOpensOneWorkspaceForADay(t *testing.T) {
	s, workspace := signingWith(t, "one key"), uuid.New()
	token := strings.TrimPrefix(s.Link(workspace), PagePath)
	visit, err := s.Open(token)
	require.NoError(t, err)
	require.Equal(t, workspace, visit.Workspace)

	parts := strings.Split(token, ".")
	for _, bad := range []string{
		"", "..", token[:len(token)-1], token + "x",
		uuid.NewString() + "." + parts[1] + "." + parts[2],
		parts[0] + ".9" + parts[1] + "." + parts[2],
		strings.TrimPrefix(signingWith(t, "another key").Link(workspace), PagePath),
	} {
		_, err := s.Open(bad)
		require.ErrorContains(t, err, "not valid", bad)
	}
	_, err = s.Open(s.token(workspace, time.Now().Add(-time.Minute).Unix()))
	require.ErrorContains(t, err, "expired")
}

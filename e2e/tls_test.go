package e2e

import (
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// A proxy stands where a hosted Temporal's front door would: it ends TLS and checks the key.
func TestOutsideTemporalWithTLSAndAnAPIKey(t *testing.T) {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: shared.TemporalAddress})
	cleartext := &http.Transport{Protocols: &http.Protocols{}}
	cleartext.Protocols.SetUnencryptedHTTP2(true)
	proxy.Transport, proxy.ErrorHandler = cleartext, func(http.ResponseWriter, *http.Request, error) {}
	door := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer temporal-key" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	door.EnableHTTP2 = true
	door.StartTLS()
	t.Cleanup(door.Close)
	ca := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(ca, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: door.Certificate().Raw}), 0o600))

	h := newHost(t, replica(t, "ELIS_TEMPORAL_ADDRESS="+door.Listener.Addr().String(), "ELIS_TEMPORAL_TLS_CA="+ca, "ELIS_TEMPORAL_API_KEY=temporal-key"))
	require.Equal(t, "completed", h.finish(ok(*h.begin("a").NextTask)).Outcome)
}

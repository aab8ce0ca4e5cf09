package outbound

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
)

const (
	timeout        = 5 * time.Second
	maxHeaderBytes = 32 << 10
)

var dialer = &net.Dialer{Control: checkDial}

// The transport takes no proxy from the environment, since the guard would then judge only the proxy's address.
var transport = &http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true, MaxResponseHeaderBytes: maxHeaderBytes}

// Get returns the body of a public HTTPS address that answers 200 within five seconds.
// It follows no redirect. Its errors tell nothing of the server's own network, and may be shown.
func Get(ctx context.Context, address string, maxBytes int) ([]byte, error) {
	return get(ctx, transport, address, maxBytes)
}

func get(ctx context.Context, via http.RoundTripper, address string, maxBytes int) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	target, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("the address is not a URL")
	}
	if err := CheckURL(target); err != nil {
		return nil, err
	}
	req := &http.Request{Method: http.MethodGet, URL: target, Header: http.Header{"User-Agent": {"elis"}}}
	res, err := via.RoundTrip(req.WithContext(ctx))
	if err != nil {
		// Saying which would tell a stranger what names exist on the private network.
		return nil, errors.New("the address is not public, or did not answer over TLS in time")
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the address answered HTTP %d, not 200", res.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(res.Body, int64(maxBytes)+1))
	if err != nil {
		return nil, errors.New("the answer broke off or took too long")
	}
	if len(body) > maxBytes {
		return nil, fmt.Errorf("the answer is over the limit of %d bytes", maxBytes)
	}
	return body, nil
}

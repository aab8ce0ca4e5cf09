package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

type emailClaims struct {
	Address  string          `json:"email"`
	Verified json.RawMessage `json:"email_verified"`
}

// verified allows for providers that send the flag as a string.
func (e emailClaims) verified() bool {
	return string(e.Verified) == `true` || string(e.Verified) == `"true"`
}

// emailOf falls back on the UserInfo endpoint, where OpenID Connect Core, section 5.4, puts these claims.
// The address and its flag always come from the same place.
func emailOf(ctx context.Context, provider *oidc.Provider, id *oidc.IDToken, tokens *oauth2.Token) (emailClaims, error) {
	var inToken, inInfo emailClaims
	if err := id.Claims(&inToken); err != nil || inToken.Address != "" && inToken.Verified != nil || provider.UserInfoEndpoint() == "" {
		return inToken, err
	}
	info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return inInfo, fmt.Errorf("read the provider's UserInfo: %w", err)
	}
	if info.Subject != id.Subject {
		return inInfo, errors.New("the provider's UserInfo is of another subject than its ID token")
	}
	err = info.Claims(&inInfo)
	return inInfo, err
}

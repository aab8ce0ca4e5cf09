package access

import (
	"crypto/rand"
	"encoding/hex"
	"regexp"
	"strings"
)

var anonymousID = regexp.MustCompile(`^anon_[A-Z2-7]{26,64}$`)

// Anonymous returns a caller who has no credential and owns nothing yet. Its calls are counted by network address.
func Anonymous(w Workspace, address string) Caller {
	return Caller{Workspace: w, Subject: "address:" + address, Scopes: []Scope{TokenSaver}}.ownedBy("anon_" + rand.Text())
}

// Claiming returns an anonymous caller as the holder of an id that an earlier start returned.
// An id that Elis cannot have made is ignored, so that two callers who both invent "me" stay apart.
func (c Caller) Claiming(id string) Caller {
	if id = strings.TrimSpace(id); c.AnonymousID == "" || !anonymousID.MatchString(id) {
		return c
	}
	return c.ownedBy(id)
}

// ownedBy keeps only a hash in Owner, which is stored: the id is the caller's one secret.
func (c Caller) ownedBy(id string) Caller {
	c.AnonymousID, c.Owner = id, "anonymous:"+hex.EncodeToString(HashSecret(id))
	return c
}

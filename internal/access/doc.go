// Package access turns a credential into a Caller, and owns workspaces, users,
// roles, keys, scopes, browser sessions and rate limits. Of Elis it imports only
// postgres and fault.
package access

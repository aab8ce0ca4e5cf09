// Package access turns a credential into a Caller, and owns workspaces, keys,
// scopes and rate limits. Of Elis it imports only postgres and fault.
package access

// Package oauth is the authorization server that hosts sign in to, and the pages
// on which people sign in and consent. It owns clients, grants and their tokens;
// access resolves an access token to a Caller.
//
// Every client is public and proves itself by PKCE. Of Elis the package imports
// access, api, hosts, outbound, postgres and fault.
package oauth

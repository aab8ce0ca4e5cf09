package hosts

import (
	"slices"
	"strconv"
	"strings"
)

// ManifestRequest narrows a manifest. An empty list means all.
type ManifestRequest struct {
	Hosts      []string `json:"hosts"`
	Components []string `json:"components"`
}

// Manifest lists the files that a host should preview and then write itself.
type Manifest struct {
	ManifestVersion string                 `json:"manifest_version"`
	DryRun          bool                   `json:"dry_run"`
	Instructions    string                 `json:"instructions"`
	Hosts           []Host                 `json:"hosts"`
	Components      []Component            `json:"components"`
	Files           []File                 `json:"files"`
	WritePolicies   map[WritePolicy]string `json:"write_policies"`
	RestartNotice   string                 `json:"restart_notice"`
	Authentication  Authentication         `json:"authentication"`
	EndpointNotes   []EndpointNote         `json:"endpoint_notes"`
}

// Authentication holds the OAuth steps for a person and for a raw client.
type Authentication struct {
	Interactive  []string `json:"interactive"`
	Programmatic []string `json:"programmatic"`
}

// EndpointNote says where one host connects.
type EndpointNote struct {
	Host       Host   `json:"host"`
	URL        string `json:"url"`
	ConfigPath string `json:"config_path"`
	Note       string `json:"note"`
}

// NewManifest describes the setup of the requested hosts against the server at publicURL.
// Hosts and components come in apply order, whatever order they were asked in.
func NewManifest(publicURL string, r ManifestRequest) (Manifest, error) {
	hosts, err := choose(All(), r.Hosts, Parse)
	if err != nil {
		return Manifest{}, err
	}
	components, err := choose(Components(), r.Components, parseComponent)
	if err != nil {
		return Manifest{}, err
	}

	m := Manifest{
		ManifestVersion: strconv.Itoa(Version),
		DryRun:          true,
		Instructions: "Nothing was written. Show the user your own host's files, and once they approve, write them " +
			"unchanged and in this order under the project's root. `elis connect` does the same and adds the hook that measures usage.",
		Hosts:          hosts,
		Components:     components,
		WritePolicies:  map[WritePolicy]string{},
		RestartNotice:  "Start a new host session to load the files. In Gemini CLI, /commands reload loads the command, and the agents must be acknowledged once.",
		Authentication: authentication(strings.TrimRight(publicURL, "/"), hosts),
	}
	for _, h := range hosts {
		for _, f := range h.Files() {
			if slices.Contains(components, f.Component) {
				m.Files = append(m.Files, f)
				m.WritePolicies[f.WritePolicy] = policyNotes[f.WritePolicy]
			}
		}
		m.EndpointNotes = append(m.EndpointNotes, EndpointNote{
			Host: h, URL: h.Endpoint(publicURL), ConfigPath: profiles[h].config,
			Note: "Streamable HTTP; name the server elis. An OAuth token for this URL works on no other. Run a task with " + h.Invocation() + ".",
		})
	}
	return m, nil
}

func authentication(baseURL string, hosts []Host) Authentication {
	a := Authentication{Programmatic: []string{
		"Read " + baseURL + "/.well-known/oauth-authorization-server and register a public client at its registration_endpoint.",
		"Open the authorization_endpoint with an S256 PKCE challenge, a state, scope token_saver and your mount's URL as resource.",
		"Check the returned state, then exchange the one-time code and the verifier at the token_endpoint.",
		"Send the access token in the Authorization header as a bearer, and refresh it on a 401.",
	}}
	for _, h := range hosts {
		a.Interactive = append(a.Interactive, h.Title()+": "+h.SignIn()+".")
	}
	a.Interactive = append(a.Interactive, "In the browser, sign in, choose a workspace and approve. On oauth_required, open auth_url for the user and retry.")
	return a
}

// choose returns the members of all that names asks for, in the order of all.
func choose[T comparable](all []T, names []string, parse func(string) (T, error)) ([]T, error) {
	if len(names) == 0 {
		return all, nil
	}
	wanted := map[T]bool{}
	for _, name := range names {
		v, err := parse(name)
		if err != nil {
			return nil, err
		}
		wanted[v] = true
	}
	return slices.DeleteFunc(all, func(v T) bool { return !wanted[v] }), nil
}

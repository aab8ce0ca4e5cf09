package setup

import (
	"cmp"
	"maps"
	"reflect"

	"github.com/elis-mcp/elis/internal/hosts"
	"github.com/elis-mcp/elis/internal/hosts/connection"
	"github.com/elis-mcp/elis/internal/hosts/edit"
)

var codexTable = []string{"mcp_servers", hosts.ServerName}

// codexEntry has the keys of the entry that connecting reads or writes.
type codexEntry struct {
	URL      string            `toml:"url"`
	Command  string            `toml:"command,omitempty"`
	Approval string            `toml:"default_tools_approval_mode"`
	TokenEnv string            `toml:"bearer_token_env_var,omitempty"`
	Headers  map[string]string `toml:"http_headers,omitempty"`
}

var codexEntryKeys = []string{"url", "default_tools_approval_mode", "bearer_token_env_var", "http_headers"}

type codexConfig struct {
	Servers struct {
		Elis codexEntry `toml:"elis"`
	} `toml:"mcp_servers"`
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
		} `toml:"state"`
	} `toml:"hooks"`
}

func (p *plan) openCodexConfig(path string) (*edit.File, codexConfig, error) {
	var config codexConfig
	f, err := p.stage.Open(path)
	if err != nil {
		return nil, config, err
	}
	err = edit.DecodeTOML(f.Text, &config)
	return f, config, f.Fault(err)
}

func (p *plan) setCodexEntry(path string, c connection.Connection) error {
	f, config, err := p.openCodexConfig(path)
	if err != nil {
		return err
	}
	old := config.Servers.Elis
	if address := cmp.Or(old.URL, old.Command); address != "" && !isMount(address) {
		return f.Fault(errForeignEntry)
	}

	entry := codexEntry{URL: c.Host.Endpoint(c.URL), Approval: cmp.Or(old.Approval, "approve"), Headers: map[string]string{}}
	maps.Copy(entry.Headers, old.Headers)
	delete(entry.Headers, authorization)
	if c.MCPKey != "" {
		entry.Headers[authorization] = "Bearer " + c.MCPKey
	}
	if len(entry.Headers) == 0 {
		entry.Headers = nil
	}
	if reflect.DeepEqual(entry, old) {
		return nil
	}
	text, err := edit.SetTOML(f.Text, codexTable, codexEntryKeys, entry)
	if err == nil {
		f.Text = text
	}
	return f.Fault(err)
}

func (p *plan) removeCodexEntry(path string) error {
	f, config, err := p.openCodexConfig(path)
	if err == nil && isMount(config.Servers.Elis.URL) {
		f.Text = edit.DeleteTOML(f.Text, codexTable)
	}
	return err
}

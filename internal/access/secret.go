package access

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// MinSecretKeyBytes is the least length of a secret key.
const MinSecretKeyBytes = 32

// HashSecret is how a secret is stored. It needs no salt or stretching: a secret is at least 128 random bits.
func HashSecret(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// SecretKey is the one key that all of a server's replicas share.
type SecretKey struct{ key []byte }

// LoadSecretKey returns the configured key or, with none, the data directory's, which it makes the first time.
// The caller must hold the directory's lock.
func LoadSecretKey(configured, dataDir string) (SecretKey, error) {
	if configured != "" {
		return SecretKey{[]byte(configured)}, nil
	}
	path := filepath.Join(dataDir, "secret.key")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte(rand.Text() + rand.Text() + "\n")
		err = renameio.WriteFile(path, data, 0o600)
	}
	key := strings.TrimSpace(string(data))
	if err == nil && len(key) < MinSecretKeyBytes {
		err = fmt.Errorf("%s holds fewer than %d characters; restore it, or delete it and have every host sign in again", path, MinSecretKeyBytes)
	}
	return SecretKey{[]byte(key)}, err
}

// Derive returns a secret that only this key can make from the input. What is derived for one purpose is useless for another.
func (k SecretKey) Derive(purpose, input string) string {
	mac := hmac.New(sha256.New, k.key)
	mac.Write([]byte(purpose + "\x00" + input))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Derived reports, in constant time, whether Derive gives the secret.
func (k SecretKey) Derived(purpose, input, secret string) bool {
	return hmac.Equal([]byte(k.Derive(purpose, input)), []byte(secret))
}

package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// secretPrefix lets secret scanners, and people, recognise a token.
const secretPrefix = "jm_"

// Token is what is kept of a bearer token: never its secret.
type Token struct {
	ID          string
	User        string // folded
	Hash        string
	Description *string
	CreatedAt   time.Time
}

// NewSecret returns a random secret of at least 128 bits.
func NewSecret() string { return secretPrefix + rand.Text() }

// HashSecret returns the form in which a secret is stored and looked up.
// A fast hash is enough, since secrets are too long to guess.
func HashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

package access

import (
	"cmp"
	"context"
	"strings"
)

// userOwner starts the Owner of a caller who is a user.
const userOwner = "user:"

// OwnerNames returns a function that names any Caller.Owner for an operator.
func (s *Store) OwnerNames(ctx context.Context) (func(owner string) string, error) {
	users, err := s.Users(ctx)
	names := map[string]string{"": "service keys"}
	for _, u := range users {
		names[userOwner+u.ID.String()] = u.Email
	}
	return func(owner string) string {
		if strings.HasPrefix(owner, userOwner) {
			return cmp.Or(names[owner], "deleted users")
		}
		return cmp.Or(names[owner], "anonymous")
	}, err
}

package access

import (
	"context"
	"regexp"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/elis-mcp/elis/internal/fault"
	"github.com/elis-mcp/elis/internal/postgres"
)

// User is a person, known by an e-mail address.
type User struct {
	ID    uuid.UUID `json:"id"`
	Email string    `json:"email"`
}

// Only ASCII is allowed: in lower case, a Kelvin sign would become someone else's k.
var emailSyntax = regexp.MustCompile(`^[!-?A-~]{1,64}@[A-Za-z0-9.-]{1,189}$`)

func normalEmail(email string) (string, error) {
	if email = strings.TrimSpace(email); !emailSyntax.MatchString(email) {
		return "", fault.New(fault.InvalidArguments, "%.100q is not an e-mail address in ASCII, such as name@example.com", email)
	}
	return strings.ToLower(email), nil
}

// CreateUser adds a user to a workspace.
func (s *Store) CreateUser(ctx context.Context, email string, w Workspace, role Role) (User, error) {
	return s.insertUser(ctx, email, Membership{w, role}, func(*pgx.Batch) {})
}

// CreatePersonalUser adds a user who owns a new workspace, named after the address.
func (s *Store) CreatePersonalUser(ctx context.Context, email string) (User, Workspace, error) {
	w := Workspace{ID: uuid.New(), Name: strings.ToLower(strings.TrimSpace(email))}
	switch _, err := s.Workspace(ctx, w.Name); {
	case err == nil || !isWorkspaceName(w.Name):
		// A workspace of that name may be a deleted user's, whose data the newcomer must not get.
		w.Name = w.Name[:min(len(w.Name), 80)] + " " + w.ID.String()[:8]
	case !fault.Is(err, fault.NotFound):
		return User{}, w, err
	}
	u, err := s.insertUser(ctx, email, Membership{w, RoleOwner}, w.queueInsert)
	return u, w, err
}

// insertUser stores the user and the first membership together, with whatever prepare queues in the workspace.
func (s *Store) insertUser(ctx context.Context, email string, first Membership, prepare func(*pgx.Batch)) (User, error) {
	email, err := normalEmail(email)
	if err != nil {
		return User{}, err
	}
	u := User{ID: uuid.New(), Email: email}
	err = s.db.Batch(ctx, u.ID, func(b *pgx.Batch) {
		b.Queue("INSERT INTO users (id, email) VALUES ($1, $2)", u.ID, u.Email)
		postgres.Switch(b, first.ID)
		prepare(b)
		b.Queue(upsertMember, first.ID, u.ID, first.Role)
	})
	if postgres.IsUniqueViolation(err) {
		return User{}, fault.New(fault.Conflict, "user %s already exists; add them to a workspace with `elis member add`", email)
	}
	return u, err
}

// Users lists every user, for operators.
func (s *Store) Users(ctx context.Context) ([]User, error) {
	return postgres.Rows[User](ctx, s.db, postgres.NoTenant, "SELECT * FROM all_users() ORDER BY email")
}

// User finds a user by e-mail address.
func (s *Store) User(ctx context.Context, email string) (User, error) {
	email, err := normalEmail(email)
	if err != nil {
		return User{}, err
	}
	missing := fault.New(fault.NotFound, "there is no user %s; see `elis user list`, or add them with `elis user create`", email)
	return s.findUser(ctx, missing, "SELECT * FROM user_by_email($1)", email)
}

func (s *Store) findUser(ctx context.Context, ifNone error, sql string, args ...any) (User, error) {
	found, err := postgres.Rows[User](ctx, s.db, postgres.NoTenant, sql, args...)
	if err != nil {
		return User{}, err
	}
	if len(found) == 0 {
		return User{}, ifNone
	}
	return found[0], nil
}

// DeleteUser removes a user with every membership, key, token and session. Workspaces and plans stay.
func (s *Store) DeleteUser(ctx context.Context, u User) error {
	return s.exec(ctx, u.ID, "DELETE FROM users WHERE id = $1", u.ID)
}

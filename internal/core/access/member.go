package access

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	netmail "net/mail"
	"strings"
	"time"

	"errand/internal/core/mail"
	"errand/internal/core/op"
	"errand/internal/core/store"
)

const invitationLife = 7 * 24 * time.Hour

// Member is a person in a workspace.
type Member struct {
	ID        int64      `json:"id"`
	Email     string     `json:"email" jsonschema:"Empty for the first owner, until the set-up link is used."`
	Role      op.Role    `json:"role"`
	Joined    bool       `json:"joined" jsonschema:"Whether they have set a password, or used single sign-on."`
	CreatedAt store.Time `json:"created_at"`
}

const canSignIn = `(password_hash <> '' OR used_sso)`

const memberColumns = `id, COALESCE(email, ''), role, ` + canSignIn + `, created_at`

func (m *Member) columns() []any { return []any{&m.ID, &m.Email, &m.Role, &m.Joined, &m.CreatedAt} }

// MemberList is one page of a workspace's members, newest first.
type MemberList struct {
	Members []Member `json:"members"`
	op.More
}

// Invite asks for an Invitation.
type Invite struct {
	Email string  `json:"email" max:"254"`
	Role  op.Role `json:"role,omitempty" enum:"viewer,member,admin,owner" jsonschema:"For a new member. Default: member."`
}

// Invitation is a one-time link to set a password.
type Invitation struct {
	Member       Member     `json:"member"`
	URL          string     `json:"url"`
	ExpiresAt    store.Time `json:"expires_at"`
	Emailed      bool       `json:"emailed" jsonschema:"Whether the link was also mailed to the member."`
	EmailProblem string     `json:"email_problem,omitempty" jsonschema:"Why it was not, on a server that can send email."`
}

func (i Invitation) AuditSubject() string { return i.Member.Email }

// RoleChange gives a member another role.
type RoleChange struct {
	ID   int64   `json:"member_id"`
	Role op.Role `json:"role" enum:"viewer,member,admin,owner"`
}

// MemberRef names a member.
type MemberRef struct {
	ID int64 `json:"member_id"`
}

func (s *Service) memberOps() []*op.Op {
	return []*op.Op{
		op.Declare(ListMembersOp, op.Spec{
			Route: "GET /members", Scopes: op.MembersManage, ReadOnly: true,
			Description: "List the workspace's members, newest first.",
		}, s.listMembers),
		op.Declare(InviteMemberOp, op.Spec{
			Route: "POST /members", Status: http.StatusCreated, Scopes: op.MembersManage,
			Description: "Make a one-time link with which a person sets a password. For someone who is a member already, it resets theirs.",
		}, s.invite),
		op.Declare(SetMemberRoleOp, op.Spec{
			Route: "PATCH /members/{member_id}", Scopes: op.MembersManage, Idempotent: true,
			Description: "Change a member's role. Their keys are held to it from the next call.",
		}, func(ctx context.Context, c *op.Caller, in RoleChange) (Member, error) {
			return s.changeMember(ctx, c, in.ID, in.Role)
		}),
		op.Declare(RemoveMemberOp, op.Spec{
			Route: "DELETE /members/{member_id}", Scopes: op.MembersManage, Destructive: true,
			Description: "Remove a member, and with them their keys and sign-ins.",
		}, func(ctx context.Context, c *op.Caller, in MemberRef) (Member, error) {
			return s.changeMember(ctx, c, in.ID, "")
		}),
	}
}

func (s *Service) listMembers(ctx context.Context, c *op.Caller, in op.Paging) (out MemberList, err error) {
	out.Members, out.More, err = op.Page(in, func(m Member) int64 { return m.ID }, func(below int64, limit int) ([]Member, error) {
		return store.All(ctx, s.db, (*Member).columns, `
			SELECT `+memberColumns+` FROM members WHERE workspace = $1 AND role <> '' AND id < $2 ORDER BY id DESC LIMIT $3`, c.Space.Workspace(), below, limit)
	})
	return out, err
}

func cleanEmail(text string) (string, error) {
	address, err := netmail.ParseAddress(text)
	if err != nil {
		return "", op.Invalid("email must be an address such as ada@example.com").With("field", "email")
	}
	return strings.ToLower(address.Address), nil
}

var errEmailTaken = op.Conflict("That email address belongs to another member")

func (s *Service) invite(ctx context.Context, c *op.Caller, in Invite) (out Invitation, err error) {
	email, err := cleanEmail(in.Email)
	if err != nil {
		return out, err
	}
	err = s.db.Tx(ctx, func(tx *store.Tx) error {
		member, err := store.One(ctx, tx, (*Member).columns, `
			INSERT INTO members (workspace, email, role, created_at) VALUES ($1, $2, $3, $4)
			ON CONFLICT (email) DO UPDATE SET email = excluded.email WHERE members.workspace = $1
			RETURNING `+memberColumns, c.Space.Workspace(), email, cmp.Or(in.Role, op.Member), store.Now())
		switch {
		case errors.Is(err, store.ErrNoRows):
			return errEmailTaken
		case err != nil:
			return err
		case in.Role != "" && in.Role != member.Role:
			return op.Conflict("%s is a member already, with the role %s; change the role, or leave it out to reset their password", email, member.Role)
		}
		out, err = s.issueInvitation(ctx, tx, member)
		return err
	})
	if err == nil && s.Mail != nil {
		s.mailInvitation(ctx, c, &out)
	}
	return out, err
}

// mailInvitation reports a failure in the invitation, whose link can still be passed on by hand.
func (s *Service) mailInvitation(ctx context.Context, by *op.Caller, i *Invitation) {
	err := s.Mail.Send(ctx, mail.Message{
		To: i.Member.Email, Subject: "Your invitation to errand",
		Text: fmt.Sprintf("You have a place in the errand workspace %q, as %s. Set your password here:\n\n%s\n\nThe link works once, until %s.",
			by.Account, i.Member.Role, i.URL, i.ExpiresAt.Format("2 January 2006")),
	})
	i.Emailed = err == nil
	if err != nil {
		i.EmailProblem = err.Error()
	}
}

// issueInvitation ends the member's earlier links.
func (s *Service) issueInvitation(ctx context.Context, tx *store.Tx, member Member) (Invitation, error) {
	if err := dropTokens(ctx, tx, member.ID, invitation); err != nil {
		return Invitation{}, err
	}
	expires := store.In(invitationLife)
	token, err := IssueToken(ctx, tx, Token{Purpose: invitation, Member: member.ID, ExpiresAt: expires})
	return Invitation{Member: member, URL: s.publicURL + "/app/join?token=" + token, ExpiresAt: expires}, err
}

// SetupLink returns a one-time link that claims a workspace's first owner, or "" once any owner can sign in.
func (s *Service) SetupLink(ctx context.Context, operator *op.Caller) (string, error) {
	claimed, err := store.Value[bool](ctx, s.db, `SELECT EXISTS (SELECT 1 FROM members WHERE workspace = $1 AND role = $2 AND `+canSignIn+`)`,
		operator.Space.Workspace(), op.Owner)
	if err != nil || claimed {
		return "", err
	}
	var link Invitation
	err = s.db.Tx(ctx, func(tx *store.Tx) (err error) {
		link, err = s.issueInvitation(ctx, tx, Member{ID: operator.Member})
		return err
	})
	return link.URL, err
}

// changeMember sets a role; none removes the member. An owner who can sign in always remains.
func (s *Service) changeMember(ctx context.Context, c *op.Caller, id int64, role op.Role) (member Member, err error) {
	defer s.Forget()
	workspace := c.Space.Workspace()
	err = s.db.Tx(ctx, func(tx *store.Tx) error {
		// The lock keeps two owners from demoting each other at once.
		if _, err := store.Value[int64](ctx, tx, `SELECT id FROM workspaces WHERE id = $1`+tx.ForUpdate(), workspace); err != nil {
			return err
		}
		member, err = store.One(ctx, tx, (*Member).columns,
			`UPDATE members SET role = $1 WHERE id = $2 AND workspace = $3 AND role <> '' RETURNING `+memberColumns, role, id, workspace)
		if err != nil {
			return store.OrNotFound(err, "Member not found")
		}
		owned, err := store.Value[bool](ctx, tx, `SELECT EXISTS (SELECT 1 FROM members WHERE workspace = $1 AND role = $2 AND (`+canSignIn+` OR id = $3))`,
			workspace, op.Owner, c.Member)
		if err == nil && !owned {
			return op.Conflict("A workspace needs an owner; make someone else one first")
		}
		if err != nil || role != "" {
			return err
		}
		return erase(ctx, tx, id)
	})
	return member, err
}

func erase(ctx context.Context, tx *store.Tx, member int64) error {
	if _, err := tx.Exec(ctx, `UPDATE members SET email = NULL, password_hash = '' WHERE id = $1`, member); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, `UPDATE keys SET revoked_at = $1 WHERE member = $2 AND revoked_at IS NULL`, store.Now(), member); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `DELETE FROM tokens WHERE member = $1`, member)
	return err
}

package main

import (
	"context"
	"fmt"
	"os"
	"strconv"

	"errand/internal/app"
	"errand/internal/core/access"
	"errand/internal/core/mail"
	"errand/internal/core/op"
)

type membersCmd struct {
	Invite membersInviteCmd `cmd:"" help:"Print a one-time link with which a person sets, or resets, their password."`
	List   membersListCmd   `cmd:"" help:"List the members."`
	Role   membersRoleCmd   `cmd:"" help:"Change a member's role."`
	Remove membersRemoveCmd `cmd:"" help:"Remove a member, and with them their keys."`
}

type membersInviteCmd struct {
	stored
	Mail  mail.Settings `embed:"" group:"Notifications"`
	Email string        `arg:"" help:"The person's email address."`
	Role  op.Role       `placeholder:"member" help:"viewer, member, admin or owner."`
}

func (c *membersInviteCmd) Run(ctx context.Context) error {
	console, err := c.open(ctx, noCredentials, func(config *app.Config) { config.Mail = c.Mail })
	if err != nil {
		return err
	}
	defer console.Close()
	invitation, err := do(ctx, console, access.InviteMemberOp, access.Invite{Email: c.Email, Role: c.Role})
	switch {
	case err != nil:
		return err
	case invitation.Emailed:
		fmt.Fprintln(os.Stderr, "Mailed to", invitation.Member.Email)
	case invitation.EmailProblem != "":
		fmt.Fprintln(os.Stderr, "Not mailed, so pass the link on yourself:", printable(invitation.EmailProblem))
	default:
		fmt.Fprintln(os.Stderr, "Pass this link on yourself. To have it mailed, give this command --smtp-url and --smtp-from.")
	}
	_, err = fmt.Println(invitation.URL)
	return err
}

type membersListCmd struct{ stored }

func (c *membersListCmd) Run(ctx context.Context) error {
	console, err := c.open(ctx, noCredentials)
	if err != nil {
		return err
	}
	defer console.Close()
	members, err := doPaged(ctx, console, access.ListMembersOp, func(page access.MemberList) ([]access.Member, op.More) { return page.Members, page.More })
	if err != nil {
		return err
	}
	return printTable("ID EMAIL ROLE JOINED", members, func(m access.Member) []string {
		return []string{strconv.FormatInt(m.ID, 10), m.Email, string(m.Role), strconv.FormatBool(m.Joined)}
	})
}

type membersRoleCmd struct {
	stored
	ID   int64   `arg:"" help:"The member's id, from errand members list."`
	Role op.Role `arg:"" help:"viewer, member, admin or owner."`
}

func (c *membersRoleCmd) Run(ctx context.Context) error {
	_, err := doOnce(ctx, c.stored, access.SetMemberRoleOp, access.RoleChange{ID: c.ID, Role: c.Role})
	return err
}

type membersRemoveCmd struct {
	stored
	ID int64 `arg:"" help:"The member's id, from errand members list."`
}

func (c *membersRemoveCmd) Run(ctx context.Context) error {
	_, err := doOnce(ctx, c.stored, access.RemoveMemberOp, access.MemberRef{ID: c.ID})
	return err
}

package main

import (
	"context"
	"fmt"
	"strconv"

	"errand/internal/access"
	"errand/internal/op"
)

type membersCmd struct {
	Invite membersInviteCmd `cmd:"" help:"Print a one-time link with which a person sets, or resets, their password."`
	List   membersListCmd   `cmd:"" help:"List the members."`
}

type membersInviteCmd struct {
	stored
	Email string  `arg:"" help:"The person's email address."`
	Role  op.Role `placeholder:"member" help:"viewer, member, admin or owner."`
}

func (c *membersInviteCmd) Run(ctx context.Context) error {
	invitation, err := doOnce[access.Invitation](ctx, c.stored, "invite_member", access.Invite{Email: c.Email, Role: c.Role})
	if err == nil {
		_, err = fmt.Println(invitation.URL)
	}
	return err
}

type membersListCmd struct{ stored }

func (c *membersListCmd) Run(ctx context.Context) error {
	list, err := doOnce[access.MemberList](ctx, c.stored, "list_members", nil)
	if err != nil {
		return err
	}
	return printTable("ID EMAIL ROLE JOINED", list.Members, func(m access.Member) []string {
		return []string{strconv.FormatInt(m.ID, 10), m.Email, string(m.Role), strconv.FormatBool(m.Joined)}
	})
}

package access

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	AcceptInvitationOp op.Handle[SignIn]     = "accept_invitation"
	ChangePasswordOp   op.Handle[SignIn]     = "change_password"
	CreateKeyOp        op.Handle[CreatedKey] = "create_key"
	FinishSSOOp        op.Handle[SignIn]     = "finish_sso"
	GetInvitationOp    op.Handle[Member]     = "get_invitation"
	InviteMemberOp     op.Handle[Invitation] = "invite_member"
	ListKeysOp         op.Handle[KeyList]    = "list_keys"
	ListMembersOp      op.Handle[MemberList] = "list_members"
	RemoveMemberOp     op.Handle[Member]     = "remove_member"
	RevokeKeyOp        op.Handle[Key]        = "revoke_key"
	SetMemberRoleOp    op.Handle[Member]     = "set_member_role"
	SignInOp           op.Handle[SignIn]     = "sign_in"
	SignOutOp          op.Handle[op.None]    = "sign_out"
	StartSSOOp         op.Handle[SSOStart]   = "start_sso"
)

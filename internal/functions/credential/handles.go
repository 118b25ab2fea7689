package credential

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	ConnectCredentialOp op.Handle[Credential] = "connect_credential"
	CreateCredentialOp  op.Handle[Credential] = "create_credential"
	DeleteCredentialOp  op.Handle[op.None]    = "delete_credential"
	GetCredentialOp     op.Handle[Credential] = "get_credential"
	ListCredentialsOp   op.Handle[List]       = "list_credentials"
	UpdateCredentialOp  op.Handle[Credential] = "update_credential"
)

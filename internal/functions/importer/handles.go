package importer

import "errand/internal/core/op"

// The operations that Go code calls through the gate.
const (
	FromCurlOp    op.Handle[CurlOut]    = "from_curl"
	FromOpenAPIOp op.Handle[OpenAPIOut] = "from_openapi"
)

package access_test

import (
	"testing"

	"errand/internal/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

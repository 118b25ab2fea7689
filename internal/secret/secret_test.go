package secret_test

import (
	"errors"
	"strings"
	"testing"

	"errand/internal/secret"
)

func TestSealedValueOpensOnlyWithItsKeyAndLabel(t *testing.T) {
	box, _ := secret.NewBox("0123456789abcdef")
	other, _ := secret.NewBox("0123456789abcdeg")
	sealed := box.Seal([]byte("hunter2"), "agent 1")
	if strings.Contains(sealed, "hunter2") || sealed == box.Seal([]byte("hunter2"), "agent 1") {
		t.Errorf("%s gives its value away", sealed)
	}
	if got, err := box.Open(sealed, "agent 1"); err != nil || string(got) != "hunter2" {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := box.Open(sealed, "agent 2"); !errors.Is(err, secret.ErrWrongKey) {
		t.Errorf("another label: %v", err)
	}
	if _, err := other.Open(sealed, "agent 1"); !errors.Is(err, secret.ErrWrongKey) {
		t.Errorf("another key: %v", err)
	}
	if _, err := secret.NewBox("short"); err == nil {
		t.Error("a short key was accepted")
	}
}

package secret_test

import (
	"errors"
	"strings"
	"testing"

	"errand/internal/core/secret"
)

func TestSealedValueOpensOnlyWithItsKeyAndLabel(t *testing.T) {
	box, other := secret.NewBox(), secret.NewBox()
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
	if _, err := box.Lock("short"); err == nil {
		t.Error("a short key was accepted")
	}
}

func TestARenewedBoxOpensTheOldButNotTheOtherWayRound(t *testing.T) {
	old := secret.NewBox()
	locked, _ := old.Renewed().Lock("0123456789abcdef")
	if _, err := secret.Unlock(locked, "0123456789abcdeg"); !errors.Is(err, secret.ErrWrongKey) {
		t.Errorf("another secret key: %v", err)
	}
	renewed, err := secret.Unlock(locked, "0123456789abcdef")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := renewed.Open(old.Seal([]byte("before"), ""), ""); string(got) != "before" {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := old.Open(renewed.Seal([]byte("after"), ""), ""); err == nil {
		t.Errorf("the old box opened %q", got)
	}
}

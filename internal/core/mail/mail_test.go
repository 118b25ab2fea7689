package mail_test

import (
	"strings"
	"testing"

	"errand/internal/core/mail"
)

func TestAPasswordThatWasNotEncodedIsRefused(t *testing.T) {
	for address, fine := range map[string]bool{
		"smtp://u:p%40ss%2Fw@127.0.0.1:25": true, "smtps://127.0.0.1/": true,
		"smtp://u:p@ss/w@127.0.0.1:25": false, "smtp://u:p@ss#w@127.0.0.1:25": false, "smtp://u:12?w@127.0.0.1:25": false,
	} {
		_, err := mail.New(mail.Settings{SMTPURL: address, SMTPFrom: "errand@example.com"})
		if (err == nil) != fine || !fine && !strings.Contains(err.Error(), "percent-encoded") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

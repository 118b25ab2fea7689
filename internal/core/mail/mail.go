// Package mail sends plain-text email through the operator's SMTP server.
package mail

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"strconv"
	"strings"
	"time"

	"errand/internal/core/egress"

	gomail "github.com/wneessen/go-mail"
)

// Settings name the SMTP server. With no URL there is no email.
type Settings struct {
	SMTPURL  string `name:"smtp-url" placeholder:"URL" help:"Mail server for invitations and notifications: smtp://user:password@host:587 (STARTTLS), or smtps://…:465."`
	SMTPFrom string `name:"smtp-from" placeholder:"ADDRESS" help:"Sender of that mail."`
}

// Sender sends mail. A nil Sender stands for no mail server.
type Sender struct {
	from, host string
	options    []gomail.Option
}

const (
	timeout        = 20 * time.Second
	submissionPort = "587"
	implicitTLS    = "465"
)

// New returns nil if the settings name no server.
func New(s Settings) (*Sender, error) {
	if s.SMTPURL == "" {
		return nil, nil
	}
	u, err := url.Parse(s.SMTPURL)
	// A slash, ? or # in the password ends the host early.
	if err != nil || u.Hostname() == "" || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" || u.Scheme != "smtp" && u.Scheme != "smtps" {
		return nil, errors.New("--smtp-url must be like smtp://user:password@host:587, with special characters in the password percent-encoded")
	}
	if _, err := netmail.ParseAddress(s.SMTPFrom); err != nil {
		return nil, errors.New("--smtp-url needs --smtp-from, an address such as errand@example.com")
	}
	return &Sender{from: s.SMTPFrom, host: u.Hostname(), options: clientOptions(u)}, nil
}

// clientOptions insist on TLS, except with a relay on this machine.
func clientOptions(u *url.URL) []gomail.Option {
	security, defaultPort, auth := gomail.WithTLSPolicy(gomail.TLSMandatory), submissionPort, gomail.SMTPAuthAutoDiscover
	switch {
	case u.Scheme == "smtps":
		security, defaultPort = gomail.WithSSL(), implicitTLS
	case egress.Loopback(u.Host):
		security, auth = gomail.WithTLSPolicy(gomail.NoTLS), gomail.SMTPAuthPlainNoEnc
	}
	port, _ := strconv.Atoi(cmp.Or(u.Port(), defaultPort)) // url.Parse has checked it
	options := []gomail.Option{security, gomail.WithPort(port), gomail.WithTimeout(timeout)}
	if u.User != nil {
		password, _ := u.User.Password()
		options = append(options, gomail.WithSMTPAuth(auth), gomail.WithUsername(u.User.Username()), gomail.WithPassword(password))
	}
	return options
}

// Message is one plain-text mail.
type Message struct {
	To, Subject, Text string
	// ID, if set, stays the same when the message is sent again, so that a mailbox can drop the repeat.
	ID string
}

// Send hands a message to the server.
func (s *Sender) Send(ctx context.Context, m Message) error {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(message.From(s.from), message.To(m.To)); err != nil {
		return err
	}
	message.Subject(strings.Join(strings.Fields(m.Subject), " "))
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(gomail.TypeTextPlain, m.Text)
	if m.ID != "" {
		message.SetMessageIDWithValue(m.ID + "@errand.invalid")
	}
	client, err := gomail.NewClient(s.host, s.options...)
	if err == nil {
		err = client.DialAndSendWithContext(ctx, message)
	}
	if err != nil {
		return fmt.Errorf("the mail server %s: %w", s.host, err)
	}
	return nil
}

// Refused tells whether the server turned a message down for good, so that sending it again is no use.
func Refused(err error) bool {
	failure, ok := errors.AsType[*gomail.SendError](err)
	return ok && failure.ErrorCode() >= 500
}

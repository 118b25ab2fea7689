// Package mailtest runs a real SMTP server on loopback for a test.
package mailtest

import (
	"bytes"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	netmail "net/mail"
	"strings"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"errand/internal/core/mail"
)

// Received is a message as the server took it, decoded.
type Received struct {
	Recipients    []string
	Header        netmail.Header
	Subject, Text string
}

// Start returns the settings that reach the server, and its inbox. It wants a password, and has no mailbox nobody@.
func Start(tb testing.TB) (mail.Settings, <-chan Received) {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	inbox := make(chan Received, 100)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &session{inbox: inbox}, nil }))
	server.AllowInsecureAuth = true
	go func() { _ = server.Serve(listener) }()
	tb.Cleanup(func() { _ = server.Close() })
	return mail.Settings{SMTPURL: "smtp://errand:p%40ss@" + listener.Addr().String(), SMTPFrom: "errand <errand@example.com>"}, inbox
}

type session struct {
	inbox      chan<- Received
	signedIn   bool
	recipients []string
}

func (*session) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *session) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		s.signedIn = user == "errand" && password == "p@ss"
		if !s.signedIn {
			return smtp.ErrAuthFailed
		}
		return nil
	}), nil
}

func (s *session) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	if strings.HasPrefix(to, "nobody@") {
		return &smtp.SMTPError{Code: 550, Message: "No such mailbox"}
	}
	s.recipients = append(s.recipients, to)
	return nil
}

func (s *session) Data(r io.Reader) error {
	message, err := netmail.ReadMessage(r)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if _, err := text.ReadFrom(quotedprintable.NewReader(message.Body)); err != nil {
		return err
	}
	subject, err := new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	s.inbox <- Received{s.recipients, message.Header, subject, text.String()}
	return err
}

func (s *session) Reset()      { s.recipients = nil }
func (*session) Logout() error { return nil }

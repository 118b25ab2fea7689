package credential_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"errand/internal/app/apptest"
	"errand/internal/core/access"
	"errand/internal/core/op"
	"errand/internal/core/secret"
	"errand/internal/core/store"
	"errand/internal/core/store/storetest"
	"errand/internal/functions/credential"
)

// echo answers with the whole request, and hands it to the test.
func echo(t *testing.T) (url string, seen chan *http.Request) {
	seen = make(chan *http.Request, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		seen <- r
		fmt.Fprint(w, r.URL, r.Header)
	}))
	t.Cleanup(server.Close)
	return server.URL, seen
}

func mac(key, message string) []byte {
	h := hmac.New(sha256.New, []byte(key))
	h.Write([]byte(message))
	return h.Sum(nil)
}

func TestEachTypeSignsItsOwnWay(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, storetest.SQLite(t))
	url, seen := echo(t)
	header := func(name, want string) func(*http.Request) (string, string) {
		return func(r *http.Request) (string, string) { return r.Header.Get(name), want }
	}
	for name, c := range map[string]struct {
		fields  object
		compare func(*http.Request) (got, want string)
	}{
		"a token":                {object{"type": "token", "token": " hush-hush-1\n"}, header("Authorization", "Bearer hush-hush-1")},
		"one with its scheme":    {object{"type": "token", "token": "Bot hush-hush-1"}, header("Authorization", "Bot hush-hush-1")},
		"one with a prefix":      {object{"type": "token", "token": "hush-hush-1", "prefix": "Token token="}, header("Authorization", "Token token=hush-hush-1")},
		"one in its own header":  {object{"type": "token", "token": "hush-hush-1", "header": "x-api-key"}, header("X-Api-Key", "hush-hush-1")},
		"a bare one":             {object{"type": "token", "token": "hush-hush-1", "header": "Authorization"}, header("Authorization", "hush-hush-1")},
		"a key as the user name": {object{"type": "basic", "username": "hush-hush-1"}, header("Authorization", "Basic aHVzaC1odXNoLTE6")},
		"a password":             {object{"type": "basic", "username": "ann", "password": "hush-hush-1"}, header("Authorization", "Basic YW5uOmh1c2gtaHVzaC0x")},
		"a signed body":          {object{"type": "hmac", "secret": "hush-hush-1"}, header("X-Signature", fmt.Sprintf("%x", mac("hush-hush-1", `{"n":1}`)))},
		"a token in the query": {object{"type": "token", "token": "hush-hush+1", "query": "b"}, func(r *http.Request) (string, string) {
			return r.URL.RawQuery, "a=1&b=hush-hush%2B1"
		}},
		"a signed time and target": {
			object{"type": "hmac", "secret": "hush-hush-1", "message": "{timestamp_ms}{method}{target}{body}", "encoding": "base64", "prefix": "v1=", "timestamp_header": "X-Time"},
			func(r *http.Request) (string, string) {
				return r.Header.Get("X-Signature"), "v1=" + base64.StdEncoding.EncodeToString(mac("hush-hush-1", r.Header.Get("X-Time")+`POST/a%20b?b=2&a=1{"n":1}`))
			},
		},
		"AWS": {
			object{"type": "aws_sigv4", "region": "eu-west-1", "service": "execute-api", "access_key_id": "AKID", "secret_access_key": "hush-hush-1", "session_token": "hush-hush-2"},
			func(r *http.Request) (string, string) { return r.Header.Get("Authorization"), awsAuthorization(r) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			client := s.In(t)
			definition := object{"name": "shop", "origins": []string{strings.ToUpper(url) + "/"}}
			maps.Copy(definition, c.fields)
			read := client.Post("/credentials", definition).OK().Body + client.Get("/credentials").OK().Body
			defer client.Do("DELETE", "/credentials/shop", nil)
			read += try(client, url+"/a%20b?b=2&a=1").Has("ok", "true").Body
			if got, want := c.compare(<-seen); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			if strings.Contains(read, "hush") || strings.Contains(read, "aHVzaC1odXNoLTE") {
				t.Errorf("a secret was shown: %s", read)
			}
		})
	}
}

// awsAuthorization signs a request as it arrived, by the steps in AWS's guide to Signature Version 4.
func awsAuthorization(r *http.Request) string {
	signed := regexp.MustCompile(`SignedHeaders=([^,]+)`).FindStringSubmatch(r.Header.Get("Authorization"))[1]
	r.Header.Set("Host", r.Host)
	canonical := "POST\n/a%2520b\na=1&b=2\n"
	for name := range strings.SplitSeq(signed, ";") {
		canonical += name + ":" + r.Header.Get(name) + "\n"
	}
	canonical += fmt.Sprintf("\n%s\n%x", signed, sha256.Sum256([]byte(`{"n":1}`)))
	at := r.Header.Get("X-Amz-Date")
	scope, key := at[:8]+"/eu-west-1/execute-api/aws4_request", "AWS4hush-hush-1"
	for part := range strings.SplitSeq(scope, "/") {
		key = string(mac(key, part))
	}
	signature := mac(key, fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", at, scope, sha256.Sum256([]byte(canonical))))
	return fmt.Sprintf("AWS4-HMAC-SHA256 Credential=AKID/%s, SignedHeaders=%s, Signature=%x", scope, signed, signature)
}

func TestACredentialStaysWithItsOrigins(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		home, atHome := echo(t)
		elsewhere, strayed := echo(t)
		id := s.Post("/credentials", object{"name": "shop", "type": "token", "origins": []string{home}, "token": "first-token"}).OK().Get("id").Str
		try(s.Client, elsewhere).Refused(400, "is sent only to "+home)
		fronted := function(home)
		fronted["value"].(object)["headers"] = object{"Host": "other.example"}
		s.Post("/tools/test", object{"function": fronted}).Refused(400, "is not for http://other.example")
		s.Do("PATCH", "/credentials/"+id, object{"origins": []string{elsewhere}}).Refused(400, "send token again")
		s.Do("PATCH", "/credentials/"+id, object{"origins": []string{elsewhere}, "token": secret.Mask}).Refused(400, "send token again")
		try(s.NewKey(access.NewKey{Scopes: new(op.FunctionsRun)}), home).Refused(403, "agents.manage")
		try(s.Stranger(), home).Has("ok", "false")
		if len(strayed)+len(atHome) > 0 {
			t.Fatal("a refused request was sent")
		}

		s.Do("PATCH", "/credentials/"+id, object{"token": "second-token", "header": "X-Key"}).OK()
		s.Do("PATCH", "/credentials/"+id, object{"clear": []string{"header"}}).OK()
		if try(s.Client, home).Has("ok", "true"); (<-atHome).Header.Get("Authorization") != "Bearer second-token" {
			t.Error("a change did not hold at once")
		}
		s.Do("DELETE", "/credentials/"+id, nil).OK()
		if got := try(s.Client, home).Get("error").Str; !strings.Contains(got, `no credential named "shop"`) || len(atHome) > 0 {
			t.Errorf("after deleting: %s", got)
		}
	})
}

func TestAFaultyDefinitionIsRefusedByName(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, storetest.SQLite(t))
	post := func(fields object) apptest.Reply {
		definition := object{"name": "shop", "type": "token", "origins": []string{"https://api.example.com"}, "token": "a-token"}
		maps.Copy(definition, fields)
		return s.Post("/credentials", definition)
	}
	for want, fields := range map[string]object{
		"needs origins":               {"origins": nil},
		"needs token":                 {"token": ""},
		"write https://a.example":     {"origins": []string{"https://a.example:443/v1"}},
		"one http or https server":    {"origins": []string{"https://*.example.com"}},
		"region is not for":           {"region": "eu-west-1"},
		"a mask or a placeholder":     {"token": "Bearer YOUR_API_KEY"},
		"token holds a mask":          {"token": secret.Mask + "pasted"},
		"line break":                  {"token": "a\nb"},
		"header's name alone":         {"header": "X-Key: 1"},
		"name must have":              {"name": "a/b"},
		"{bdy} is no part":            {"type": "hmac", "token": "", "secret": "s", "message": "{bdy}"},
		"name a timestamp_header":     {"type": "hmac", "token": "", "secret": "s", "message": "{timestamp}.{body}"},
		"token_url holds a secret":    {"type": "oauth2_client", "token": "", "token_url": "https://a.example?client_secret=s", "client_id": "i", "client_secret": "s"},
		"RSA key in PEM":              {"type": "jwt_bearer", "token": "", "token_url": "https://a.example", "issuer": "i", "private_key": "MIIE"},
		"params.password looks like ": {"type": "oauth2_client", "token": "", "token_url": "https://a.example", "client_id": "i", "client_secret": "s", "params": object{"password": "p"}},
	} {
		post(fields).Refused(400, want)
	}
	post(nil).OK()
	post(nil).Refused(409, "already a credential")
}

func TestAfterALostKeyACredentialAsksForItsSecret(t *testing.T) {
	apptest.Each(t, func(t *testing.T, s *apptest.Server) {
		url, _ := echo(t)
		s.Post("/credentials", object{"name": "shop", "type": "token", "origins": []string{url}, "token": "first-token"}).OK()
		if err := s.DB.Tx(t.Context(), func(tx *store.Tx) error { return credential.DropSecrets(t.Context(), tx, nil) }); err != nil {
			t.Fatal(err)
		}
		if got := try(s.Client, url).Get("error").Str; !strings.Contains(got, "needs its secret again") {
			t.Errorf("got %s", got)
		}
		s.Do("PATCH", "/credentials/shop", object{"token": "second-token"}).OK().Has("status", `"ready"`)
		try(s.Client, url).Has("ok", "true")
	})
}

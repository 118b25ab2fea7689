package curl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// option is one of curl's command-line options.
type option struct {
	name       string
	takesValue bool
	refusal    string // why no function can do what it asks
	caveat     string // how a function differs from it
}

// optionGroups lists every option of curl 8.16 by what it means for the request. "name=" takes a value, and "x/name" has
// the short form -x. An unlisted option is refused: it might take a value, or change what is sent.
var optionGroups = []struct{ refusal, caveat, options string }{
	{ // These shape the request: see invocation.apply.
		options: `b/cookie= d/data= data-ascii= data-binary= data-raw= data-urlencode= F/form= form-string= G/get g/globoff I/head
			H/header= json= oauth2-bearer= path-as-is proto-default= r/range= e/referer= X/request= T/upload-file= url= url-query=
			u/user= A/user-agent= z/time-cond= C/continue-at= aws-sigv4=`,
	},
	{
		refusal: "reads a local file",
		options: `K/config= etag-compare= n/netrc netrc-file=`,
	},
	{
		refusal: "needs a client certificate from a local file",
		options: `E/cert= key=`,
	},
	{
		refusal: "signs in by a scheme that functions do not support",
		options: `digest krb= negotiate ntlm ntlm-wb tlsauthtype= tlspassword= tlsuser=`,
	},
	{
		refusal: "connects to a local socket, not to a URL",
		options: `abstract-unix-socket= unix-socket=`,
	},
	{
		refusal: "starts a second request, and a function makes one",
		options: `:/next`,
	},
	{
		refusal: "changes the request in a way that a function cannot",
		options: `crlf haproxy-clientip= haproxy-protocol request-target=`,
	},
	{
		refusal: "uses curl's own variables: write their values into the command",
		options: `variable=`,
	},
	{
		refusal: "makes no request",
		options: `dump-ca-embed h/help M/manual V/version`,
	},
	{
		caveat:  "a function always checks the server's certificate against the system's authorities",
		options: `cacert= capath= k/insecure pinnedpubkey=`,
	},
	{
		caveat: "a function connects straight to its URL's host",
		options: `connect-to= preproxy= x/proxy= proxy1.0= resolve= socks4= socks4a= socks5= socks5-hostname= interface= dns-servers=
			doh-url=`,
	},
	{
		caveat:  "a function sends its credential by the Basic scheme, and reads none from a file",
		options: `anyauth netrc-optional`,
	},
	{ // These concern the output, the connection or another protocol.
		options: `alt-svc= a/append basic ca-native cert-status cert-type= ciphers= clobber compressed compressed-ssh connect-timeout=
			c/cookie-jar= create-dirs create-file-mode= crlfile= curves= delegation= q/disable disable-eprt disable-epsv
			disallow-username-in-url dns-interface= dns-ipv4-addr= dns-ipv6-addr= doh-cert-status doh-insecure D/dump-header= ech=
			egd-file= engine= etag-save= expect100-timeout= f/fail fail-early fail-with-body false-start follow form-escape
			ftp-account= ftp-alternative-to-user= ftp-create-dirs ftp-method= ftp-pasv P/ftp-port= ftp-pret ftp-skip-pasv-ip
			ftp-ssl-ccc ftp-ssl-ccc-mode= ftp-ssl-control happy-eyeballs-timeout-ms= hostpubmd5= hostpubsha256= hsts= http0.9
			0/http1.0 http1.1 http2 http2-prior-knowledge http3 http3-only ignore-content-length i/include ip-tos= ipfs-gateway=
			4/ipv4 6/ipv6 j/junk-session-cookies keepalive keepalive-cnt= keepalive-time= key-type= knownhosts= libcurl= limit-rate=
			l/list-only local-port= L/location location-trusted login-options= mail-auth= mail-from= mail-rcpt= mail-rcpt-allowfails
			max-filesize= max-redirs= m/max-time= metalink mptcp alpn N/buffer npn progress-meter sessionid noproxy= out-null
			o/output= output-dir= Z/parallel parallel-immediate parallel-max= parallel-max-host= pass= post301 post302 post303
			#/progress-bar proto= proto-redir= proxy-anyauth proxy-basic proxy-ca-native proxy-cacert= proxy-capath= proxy-cert=
			proxy-cert-type= proxy-ciphers= proxy-crlfile= proxy-digest proxy-header= proxy-http2 proxy-insecure proxy-key=
			proxy-key-type= proxy-negotiate proxy-ntlm proxy-pass= proxy-pinnedpubkey= proxy-service-name= proxy-ssl-allow-beast
			proxy-ssl-auto-client-cert proxy-tls13-ciphers= proxy-tlsauthtype= proxy-tlspassword= proxy-tlsuser= proxy-tlsv1
			U/proxy-user= p/proxytunnel pubkey= Q/quote= random-file= rate= raw J/remote-header-name O/remote-name remote-name-all
			R/remote-time remove-on-error retry= retry-all-errors retry-connrefused retry-delay= retry-max-time= sasl-authzid= sasl-ir
			service-name= S/show-error show-headers sigalgs= s/silent skip-existing socks5-basic socks5-gssapi socks5-gssapi-nec
			socks5-gssapi-service= Y/speed-limit= y/speed-time= ssl ssl-allow-beast ssl-auto-client-cert ssl-no-revoke ssl-reqd
			ssl-revoke-best-effort ssl-sessions= 2/sslv2 3/sslv3 stderr= styled-output suppress-connect-headers tcp-fastopen
			tcp-nodelay t/telnet-option= tftp-blksize= tftp-no-options tls-earlydata tls-max= tls13-ciphers= 1/tlsv1 tlsv1.0 tlsv1.1
			tlsv1.2 tlsv1.3 tr-encoding trace= trace-ascii= trace-config= trace-ids trace-time upload-flags= B/use-ascii v/verbose
			vlan-priority= w/write-out= xattr`,
	},
}

// options maps "--name" and "-x" to the option.
var options = sync.OnceValue(func() map[string]option {
	all := map[string]option{}
	for _, group := range optionGroups {
		for entry := range strings.FieldsSeq(group.options) {
			o := option{refusal: group.refusal, caveat: group.caveat}
			o.name, o.takesValue = strings.CutSuffix(entry, "=")
			if short, long, ok := strings.Cut(o.name, "/"); ok {
				o.name = long
				all["-"+short] = o
			}
			all["--"+o.name] = o
		}
	}
	return all
})

// longOption finds an option by its name or, as curl does, by a prefix that fits no other.
func longOption(written string) (option, error) {
	if o, ok := options()[strings.ToLower(written)]; ok {
		return o, nil
	}
	if rest, ok := strings.CutPrefix(written, "--expand-"); ok && options()["--"+rest].takesValue {
		return options()["--variable"], nil
	}
	var fitting []option
	for name, o := range options() {
		if strings.HasPrefix(name, written) {
			fitting = append(fitting, o)
		}
	}
	if len(fitting) != 1 {
		return option{}, unknownOption(written)
	}
	return fitting[0], nil
}

func unknownOption(written string) error {
	return fmt.Errorf("Could not parse the cURL command: curl has no option %.40s", written)
}

// argument is an option with its value. A URL given without --url has that option all the same.
type argument struct {
	option
	written, value string
}

// parseArguments pairs options with their values, and takes bundles such as -sSLo apart.
func parseArguments(words []string) ([]argument, error) {
	var args []argument
	add := func(o option, written, attached string, hasAttached bool) error {
		arg := argument{o, written, attached}
		if o.takesValue && !hasAttached {
			if len(words) == 0 {
				return fmt.Errorf("Could not parse the cURL command: %s needs a value", written)
			}
			arg.value, words = words[0], words[1:]
		}
		args = append(args, arg)
		return nil
	}
	for ended := false; len(words) > 0; {
		word := words[0]
		words = words[1:]
		switch name, value, hasValue := strings.Cut(word, "="); {
		case ended || len(word) < 2 || word[0] != '-':
			args = append(args, argument{option: options()["--url"], value: word})
		case word == "--":
			ended = true
		case slices.Contains([]string{"-uri", "-method", "-headers", "-body", "-contenttype", "-usebasicparsing"}, strings.ToLower(word)):
			return nil, errors.New("This is PowerShell's Invoke-WebRequest, which it also calls curl: paste a command for curl.exe")
		case strings.HasPrefix(word, "--no-"):
			o, ok := options()["--"+word[len("--no-"):]]
			if !ok || o.takesValue {
				return nil, unknownOption(word)
			}
			args = slices.DeleteFunc(args, func(a argument) bool { return a.name == o.name })
		case word[1] == '-':
			o, err := longOption(name)
			if err == nil {
				err = add(o, name, value, hasValue)
			}
			if err != nil {
				return nil, err
			}
		default:
			for i := 1; i < len(word); i++ {
				short := "-" + word[i:i+1]
				o, ok := options()[short]
				if !ok {
					return nil, unknownOption(word)
				}
				if err := add(o, short, word[i+1:], i+1 < len(word)); err != nil {
					return nil, err
				}
				if o.takesValue {
					break
				}
			}
		}
	}
	return args, nil
}

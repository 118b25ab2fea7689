// Package wall recognises pages that stand in the place of content: bot checks,
// logins, and shells that scripts fill in.
//
// Ordinary pages carry the same parts (a sign-in box, a captcha under a form), so
// each sign counts only on a page that says little else.
package wall

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"errand/internal/base/value"
)

// Verdict is what stands in the way, if anything does.
type Verdict struct {
	Blocked      bool
	NeedsBrowser bool
	Reason       string
}

// How many bytes of its own text, outside menus and footers, a page may have and still be each thing.
const (
	wallText  = 1500
	loginText = 700
	shellText = 400
)

// Phrases, folded, and separated by bars.
const (
	challengeTitles = "just a moment|attention required|access denied|access to this page has been denied|pardon our interruption|" +
		"security check|robot check|are you a robot|are you human|human verification|bot verification|verifying your|one more step|" +
		"ddos-guard|request rejected|403 forbidden|too many requests|making sure you're not a bot|captcha|zugriff verweigert|acces refuse|acceso denegado"
	challengeWords = "you are human|you are a human|you're human|you're a human|not a robot|are you a robot|checking your browser|" +
		"checking if the site connection is secure|unusual traffic|automated requests|automated access|you have been blocked|" +
		"request unsuccessful|enable javascript and cookies to continue|press & hold|press and hold|complete the security check|" +
		"enter the characters you see|think you were a bot|kein roboter|ein mensch sind|pas un robot|etes humain|eres un robot|eres humano|" +
		"не робот|人机验证|安全验证|ロボットではありません"
	challengeCode = "cf_chl_opt|/cdn-cgi/challenge-platform/h/|captcha-delivery.com|px-captcha|_incapsula_resource?cwudnsai|gokuprops|/.within.website/|sec-if-cpt"
	captchaCode   = "g-recaptcha|h-captcha|cf-turnstile"
	loginWords    = "sign in|log in|login|signin|log on|anmelden|anmeldung|connexion|se connecter|iniciar sesion|accedi|inloggen|entrar|воити|вход|ログイン|登录|登入|로그인"
	loginDemands  = "sign in to continue|log in to continue|login to continue|please sign in|please log in|please login|login required|" +
		"must be logged in|must be signed in|sign in to view|log in to view|log in to see|sign in to see|subscribers only"
	scriptWords = "enable javascript|javascript is required|requires javascript|javascript enabled|javascript is disabled|turn on javascript|javascript aktivieren"
)

// Check judges a page. A shell's data may be in its scripts, so ask about
// NeedsBrowser only after finding no list.
func Check(doc *html.Node) Verdict {
	var p page
	p.visit(doc, false)
	title, text := value.Fold(p.title), value.Fold(p.text.String())
	switch {
	case p.size < wallText && (p.challenge || says(text, challengeWords) && !p.password && p.fields < 3 || says(title, challengeTitles) && p.links < 15),
		p.size < shellText && p.captcha && p.fields == 0:
		return Verdict{Blocked: true, Reason: "the site shows a bot check instead of the page"}
	case p.size < wallText && p.password && says(title+" "+value.Fold(p.heading), loginWords),
		p.size < loginText && (p.password && p.links < 15 || says(text, loginDemands) && p.links < 15 || p.fields > 0 && startsWith(title, loginWords)):
		return Verdict{Blocked: true, Reason: "the site asks for a login"}
	case p.scripts > 0 && (p.size < shellText && (p.size < shellText/4 || p.bundles > 0) || p.emptyMount || p.placeholders > 0 || says(value.Fold(p.noscript), scriptWords) && p.size < wallText):
		return Verdict{NeedsBrowser: true, Reason: "the page is built by scripts, so it needs a browser"}
	}
	return Verdict{}
}

func says(text, phrases string) bool {
	for phrase := range strings.SplitSeq(phrases, "|") {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

func startsWith(text, phrases string) bool {
	return says(text[:min(len(text), 16)], phrases)
}

// page is what one pass learns.
type page struct {
	title, heading, noscript string
	text                     strings.Builder // the start of its own text
	size                     int             // of all its own text
	links, fields            int
	scripts, bundles         int
	placeholders             int // signs of content yet to come
	password, emptyMount     bool
	challenge, captcha       bool
}

func (p *page) visit(n *html.Node, inFurniture bool) {
	if n.Type == html.TextNode {
		if text := strings.TrimSpace(n.Data); text != "" && !inFurniture {
			p.readText(text)
		}
		return
	}
	var name, kind, source string
	for _, a := range n.Attr {
		switch a.Key {
		case "id", "class":
			name += " " + a.Val
		case "type":
			kind = strings.ToLower(a.Val)
		case "src":
			source = a.Val
		case "hidden":
			inFurniture = true
		case "aria-busy":
			name += " skeleton"
		}
	}
	switch n.DataAtom {
	case atom.Style, atom.Template, atom.Svg, atom.Select:
		return
	case atom.Title:
		p.title = firstText(n)
		return
	case atom.Noscript:
		if len(p.noscript) < wallText {
			p.noscript += firstText(n)
		}
		return
	case atom.Script, atom.Iframe:
		p.readCode(n, kind, source)
		return
	case atom.Nav, atom.Header, atom.Footer, atom.Aside, atom.Dialog:
		inFurniture = true
	case atom.H1:
		p.heading = firstText(n)
	}
	if !inFurniture && p.size < 20*wallText {
		p.readElement(n, strings.ToLower(name), kind)
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		p.visit(c, inFurniture)
	}
}

func (p *page) readText(text string) {
	p.size += len(text)
	if p.size < wallText {
		p.text.WriteString(strings.Join(strings.Fields(text), " ") + " ")
	}
	waiting := len(text) < 40 && says(strings.ToLower(text), "loading|wird geladen|chargement|cargando|загрузка|加载中|読み込み中")
	if waiting || strings.HasPrefix(text, "{{") {
		p.placeholders++
	}
}

func (p *page) readElement(n *html.Node, name, kind string) {
	switch {
	case n.DataAtom == atom.A:
		p.links++
	case n.DataAtom == atom.Input && kind == "password":
		p.password = true
	case n.DataAtom == atom.Input && (kind == "" || kind == "text" || kind == "email"), n.DataAtom == atom.Textarea:
		p.fields++
	case says(name, "skeleton|shimmer"):
		p.placeholders++
	case isEmpty(n) && (n.DataAtom == atom.Main || n.DataAtom == atom.Tbody || n.Data == "app-root" || isMountName(name)):
		p.emptyMount = true
	}
	p.challenge = p.challenge || says(name, "px-captcha|challenge-form|cf-browser-verification")
	p.captcha = p.captcha || says(name, captchaCode)
}

func (p *page) readCode(n *html.Node, kind, source string) {
	code := firstText(n)
	p.challenge = p.challenge || says(strings.ToLower(source+code[:min(len(code), 2000)]), challengeCode)
	if n.DataAtom == atom.Script && !strings.HasSuffix(kind, "json") {
		p.scripts++
		if source != "" || says(code, "fetch(|XMLHttpRequest|innerHTML|createElement|document.write") {
			p.bundles++
		}
	}
}

// isMountName reports whether an element is named as the place where an application or its list goes.
func isMountName(name string) bool {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == ' ' || r == '-' || r == '_' }) {
		switch word {
		case "root", "app", "next", "nuxt", "results", "hits", "list", "listings", "products", "jobs", "items", "grid":
			return !says(name, "modal|portal|icon|search|suggest|toast|autocomplete|fb-root")
		}
	}
	return false
}

func isEmpty(n *html.Node) bool {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.ElementNode || c.Type == html.TextNode && strings.TrimSpace(c.Data) != "" {
			return false
		}
	}
	return true
}

func firstText(n *html.Node) string {
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			if text := strings.TrimSpace(d.Data); text != "" {
				return text
			}
		}
	}
	return ""
}

package extract

import (
	"strings"
	"unicode"
)

// knownName is the field that an author's class names point to, or "". Where
// they hold several words the most particular wins: "company-name" is a company.
func knownName(markup string) string {
	best := ""
	for name := range strings.FieldsSeq(markup) {
		if utilityClass(name) {
			continue
		}
		// In "job-card__title" only the last part is about this element.
		if _, element, ok := strings.Cut(name, "__"); ok && knownName(element) != "" {
			name = element
		}
		for word := range splitName(name) {
			if known := fieldWord(word); known != "" && (best == "" || known != "title") {
				best = known
			}
		}
		if best != "" && best != "title" {
			break
		}
	}
	return best
}

func fieldWord(word string) string {
	switch word = strings.TrimSuffix(word, "s"); word {
	case "title", "name", "headline", "heading", "subject", "titel", "titre", "titulo", "tit", "ttl":
		return "title"
	case "description", "desc", "summary", "excerpt", "snippet", "abstract", "teaser", "intro", "blurb", "dek", "synopsi", "descrip", "descr", "lede", "standfirst", "introduction":
		return "description"
	case "author", "byline", "username", "user", "poster", "creator", "writer":
		return "author"
	case "company", "companie", "employer", "organization", "organisation":
		return "company"
	case "brand", "manufacturer", "vendor":
		return "brand"
	case "location", "locality", "place", "city":
		return "location"
	case "category", "categorie", "cat", "section", "kicker", "eyebrow":
		return "category"
	case "date", "published", "posted", "pubdate", "datetime", "timestamp":
		return "date"
	case "rating", "star":
		return "rating"
	case "review", "comment", "view", "vote", "like", "point", "download", "bed", "bath":
		return word + "s"
	case "reply", "replie":
		return "replies"
	case "stock", "availability":
		return "availability"
	case "tel", "telephone", "phone":
		return "phone"
	case "color", "colour", "swatch":
		return "color"
	case "price", "prei", "prix", "precio", "prezzo", "prij", "cena", "цена", "价格", "價格", "価格":
		return "price"
	case "sku", "mpn", "isbn", "salary", "venue", "tag", "badge", "discount", "shipping", "delivery", "seller", "publisher",
		"duration", "time", "year", "month", "day", "language", "country", "region", "email", "subtitle", "score", "rank", "source",
		"artist", "genre", "department", "role", "level", "deadline", "area", "distance", "version", "weight", "docket", "court", "judge":
		return word
	case "flag", "ribbon", "sticker":
		return "badge"
	case "addres", "addr", "street": //nolint:misspell // a stem
		return "address"
	case "statu":
		return "status"
	}
	return ""
}

// utilityClass reports whether a class describes a look, or was generated.
func utilityClass(class string) bool {
	first, _, _ := strings.Cut(class, "-")
	switch first {
	case "text", "font", "col", "row", "flex", "grid", "items", "justify", "place", "bg", "border", "d", "u", "a", "js", "css", "sc", "jsx",
		"fa", "has", "is", "icon", "float", "pull", "align", "visible", "hidden", "sr", "line", "leading", "tracking", "rounded", "duration", "color":
		return class != "color" && class != "duration" && class != "place"
	}
	return strings.ContainsAny(class, ":[/") && !strings.HasPrefix(class, "http")
}

// layoutWord reports whether a word of a class says how something is drawn and not what it is.
func layoutWord(word string) bool {
	switch strings.TrimSuffix(word, "s") {
	case "item", "card", "list", "row", "col", "column", "cell", "box", "wrap", "wrapper", "container", "inner", "outer", "content", "body",
		"text", "txt", "link", "info", "meta", "detail", "data", "value", "label", "field", "left", "right", "top", "bottom", "center", "main",
		"small", "large", "medium", "big", "bold", "light", "dark", "muted", "primary", "secondary", "block", "inline", "flex", "grid", "span",
		"div", "header", "footer", "btn", "button", "icon", "product", "result", "entry", "post", "tile", "element", "root", "style", "styled",
		"module", "component", "default", "base", "normal", "truncate", "relative", "absolute", "nowrap", "uppercase", "hidden", "clear", "group",
		"gray", "grey", "black", "white", "red", "blue", "green", "mobile", "desktop", "full", "auto", "typography", "caption", "underline", "view",
		"float", "tooltip", "tooltipped", "ajax", "popup", "modal", "lazy", "image", "img", "thumb", "rich", "type", "align", "standard", "figcaption",
		"clearfix", "padding", "margin", "visually", "clipped", "hide", "hover", "unstyled", "outline", "positive", "negative", "fullwidth", "anchor", "corner",
		"circle", "minor", "first", "second", "last", "external", "more", "paragraph", "overline", "contained", "cont", "pill", "chip", "ellipsi", "clamp", "subdued",
		"spacing", "display", "visible", "size":
		return true
	}
	return strings.HasPrefix(word, "align") || strings.HasSuffix(word, "link") || strings.HasSuffix(word, "text")
}

// titleWord reports whether a table's header or a label announces the record's name.
func titleWord(heading string) bool {
	return hasWord(heading, "title", "name", "subject", "caption", "parties", "style", "topic", "topics", "thread", "case", "headline",
		"titel", "bezeichnung", "thema", "titre", "nom", "sujet", "título", "nombre", "titolo", "nome", "naam", "nazwa", "tytuł",
		"название", "наименование", "тема", "标题", "標題", "名称", "名稱", "主旨", "主題", "件名", "タイトル", "제목")
}

// columnWord reports whether text is the sort of word that heads a column.
func columnWord(text string) bool {
	if len(text) > 25 {
		return false
	}
	for word := range splitName(text) {
		if fieldWord(word) != "" {
			return true
		}
	}
	return titleWord(text) || text == "#" || hasWord(text, "no", "number", "id", "type", "agenda", "minutes", "notes")
}

// isFiller reports whether text only joins or introduces values.
func isFiller(text string) bool {
	switch strings.ToLower(text) {
	case "", "by", "at", "on", "in", "and", "or", "to", "from", "for", "of", "via", "was", "now", "posted", "posted by", "posted on", "posted in",
		"started by", "von", "am", "und", "ab", "statt", "par", "de", "le", "et", "por", "en", "y":
		return true
	}
	return endsWithColon(text) || len(text) < maxAround && strings.HasSuffix(text, " by") || len(strings.TrimRightFunc(text, isInvisible)) < 2 && !isDigit(text[len(text)-1])
}

func isInvisible(r rune) bool { return unicode.Is(unicode.Cf, r) }

// isAction reports whether text invites a click rather than states a fact.
func isAction(text string) bool {
	if len(text) > maxLabel {
		return false
	}
	return hasWord(text, "add", "buy", "view", "read", "more", "details", "compare", "quick", "quickview", "share", "save", "apply", "learn",
		"shop", "see", "show", "select", "choose", "wishlist", "cart", "basket", "click", "reply", "report", "edit", "follow", "login", "send", "rate", "watch", "subscribe", "register", "star",
		"bestellen", "merkzettel",
		"mehr", "warenkorb", "weiterlesen", "kaufen", "merken", "ajouter", "voir", "lire", "panier", "añadir", "comprar", "ver", "leer",
		"aggiungi", "koszyka", "więcej", "подробнее", "купить", "корзину", "詳細", "更多", "详情")
}

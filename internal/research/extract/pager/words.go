package pager

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"errand/internal/base/value"
	"errand/internal/research/extract/dom"
)

// nextPhrases mean the next page and little else.
//
//nolint:misspell // Not English.
const nextPhrases = `next, next page, go to next page, go to the next page, next results, next items, next entries, next posts, next set of results,
older, older posts, older entries, older articles, older news, older stories, previous entries, previous posts,
load more, show more results, more results, load more results, load more posts, load more products, load more items, load more articles,
show more products, more posts, load next page, show next,
nächste, nächste seite, zur nächsten seite, eine seite vor, seite vor, vorwärts, ältere beiträge, ältere einträge, mehr laden, weitere ergebnisse,
suivant, suivante, suivants, page suivante, aller à la page suivante, articles plus anciens, charger plus, plus de résultats,
siguiente, siguientes, página siguiente, siguiente página, entradas antiguas, entradas anteriores, cargar más, más resultados, següent,
próxima, próximo, próxima página, seguinte, página seguinte, carregar mais, postagens mais antigas,
successiva, successivo, successivi, pagina successiva, prossima, prossimo, avanti, carica altri,
volgende, volgende pagina, oudere berichten, meer laden, nästa, nästa sida, neste, neste side, næste, næste side, seuraava, seuraava sivu, næsta,
następna, następny, następne, następna strona, další, další strana, další stránka, následující, ďalšia, ďalej, nasledujúca, következő, következő oldal,
următoarea, următor, înainte, pagina următoare, sljedeća, sledeća, naslednja, järgmine, nākamā, kitas,
следующая, следующий, следующие, следующая страница, след, вперед, вперёд, загрузить еще, показать еще, наступна, наступна сторінка, следваща,
επόμενη, επόμενο, επόμενη σελίδα, sonraki, sonraki sayfa, ileri, berikutnya, selanjutnya, halaman berikutnya, seterusnya, trang sau, trang tiếp, tiếp theo,
التالي, التالية, الصفحة التالية, بعدی, صفحه بعد, הבא, הדף הבא, לעמוד הבא, अगला, अगला पृष्ठ, ถัดไป, หน้าถัดไป, ต่อไป,
次, 次へ, 次のページ, 次のページへ, 次ページ, 次ページへ, 次の 件, 次の 件へ, 次の 件を表示, 次へ進む, 下一页, 下一頁, 下页, 下頁, 后页, 後頁, 后一页, 加载更多, 載入更多, 다음, 다음 페이지, 다음페이지`

// morePhrases also end teasers and head sections, so they need other signs.
const morePhrases = `more, show more, see more, view more, forward, continue, weiter, vor, mehr, mehr anzeigen, voir plus, afficher plus, suite,
ver más, mostrar más, ver mais, mostra altri, meer, toon meer, verder, visa fler, vis flere, dalej, więcej, pokaż więcej, tovább,
далее, дальше, еще, далі, daha fazla, tiếp, sau, المزيد, もっと見る, さらに表示, 更多, 더보기`

const arrows = ">›»→⟩〉❯▶►▸⇒⟶➔➜＞≫"

var phrases = sync.OnceValue(func() map[string]signs {
	table := map[string]signs{}
	for list, s := range map[string]signs{nextPhrases: saysNext, morePhrases: hintsNext} {
		for phrase := range strings.SplitSeq(list, ",") {
			table[string(letters(nil, value.Fold(phrase)))] = s
		}
	}
	return table
})

// letters appends the letters of text in lower case, so that "Next 20 »" is "next".
func letters(out []byte, text string) []byte {
	for _, r := range text {
		switch {
		case 'a' <= r|0x20 && r|0x20 <= 'z':
			out = append(out, byte(r|0x20))
		case r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsMark(r)):
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// labelSigns reads a link's text or description.
func labelSigns(text string) signs {
	if text == "" || len(text) > maxLabel {
		return 0
	}
	var buffer [maxLabel]byte
	key := letters(buffer[:0], text)
	if len(key) == 0 {
		if strings.ContainsAny(text, arrows) && !strings.ContainsAny(text, "|0123456789") {
			return hintsNext
		}
		return 0
	}
	if s := lookUp(key); s != 0 {
		return s
	}
	// "Next page - results 21 to 40", "Go to next page, page 3", "Next Next page"
	if word := string(key); containsAny(word, "nextpage", "loadmore") || word == "nextnext" {
		return saysNext
	}
	// "Next 25 jobs" counts what it brings; "More jobs" and "Next story" may lead anywhere.
	first, rest, _ := strings.Cut(text, " ")
	switch s := lookUp(letters(buffer[:0], first)); {
	case s == saysNext && rest != "" && '0' <= rest[0] && rest[0] <= '9' && !containsAny(rest, "day", "week", "month", "hour"):
		return saysNext
	case s != 0 || strings.HasPrefix(rest, "more") || strings.HasPrefix(rest, "More"):
		return mentionsMore
	}
	return 0
}

func lookUp(letters []byte) signs {
	if utf8.RuneCount(letters) != len(letters) {
		return phrases()[value.Fold(string(letters))]
	}
	return phrases()[string(letters)]
}

// styleSigns reads a class or an id.
func styleSigns(name string) signs {
	name = dom.Clip(name)
	if containsAny(name, "next", "Next", "NEXT") && !containsAny(name, "prev", "nextgen", "nextui") {
		return styledNext
	}
	if strings.Contains(name, "ore") && containsAny(name, "load-more", "loadmore", "load_more", "loadMore", "LoadMore", "morelink") || strings.Contains(name, "older") && !containsAny(name, "holder", "folder", "bolder") {
		return styledNext
	}
	return 0
}

// iconSigns reads the name of an image or icon inside a link.
func iconSigns(name string) signs {
	if strings.Contains(name, "right") && containsAny(name, "arrow", "chevron", "angle", "caret") {
		return hintsNext
	}
	return styleSigns(name)
}

// leadsElsewhere spots a link that shares the next link's looks but goes back or to the end.
func leadsElsewhere(text, class string) bool {
	if labelSigns(text) == saysNext {
		return false
	}
	return strings.ContainsAny(text, "<‹«←") ||
		containsAny(value.Fold(text), "last", "prev", "newer", "letzte", "dernier", "ultim", "последн", "最後", "末页", "尾页") ||
		containsAny(strings.ToLower(class), "last", "prev") && styleSigns(class) == 0
}

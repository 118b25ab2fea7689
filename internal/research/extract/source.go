package extract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"errand/internal/base/value"
	"errand/internal/research/extract/pager"
	"errand/internal/research/extract/structured"
	"errand/internal/research/extract/wall"
)

// A source is a page of one of three sorts: HTML, data, or a file that cannot be read.
type source interface {
	// follow replays a recipe. The find has no rows when the page does not fit.
	follow(*Recipe, request) (find, error)
	// discover learns recipes for about limit lists, the best first. With none, it says why.
	discover(w request, limit int) (finds []find, reason string, err error)
	// finish adds the next page, and what stands in the way of the list.
	finish(res *Result, list *find)
	// spelling is what the page's language says of its numbers and dates.
	spelling() value.Convention
}

func open(ctx context.Context, page Page) (source, error) {
	d := newDocument(ctx, page)
	if structured.IsData(page.Body, page.Header.Get("Content-Type"), d.base) {
		return dataSource{d}, nil
	}
	if kind := http.DetectContentType(page.Body); kind == "application/pdf" || strings.HasPrefix(kind, "image/") && kind != "image/bmp" {
		return opaqueSource(kind), nil
	}
	return htmlSource{d}, d.parseHTML()
}

type htmlSource struct{ *document }

func (s htmlSource) follow(recipe *Recipe, w request) (find, error) {
	var (
		rows []Row
		note string
	)
	switch {
	case !recipe.isHTML():
		data := s.readData(structured.At(s.root, s.base, recipe.Format, recipe.Records), recipe)
		rows, note = data.rows, data.note
	case len(recipe.Fields) == 0:
		completed := *recipe
		rows, err := s.complete(&completed, w)
		return find{recipe: &completed, rows: rows}, err
	default:
		var err error
		if recipe, rows, err = s.replayFitting(recipe, w); len(rows) == 0 {
			return find{}, err
		}
	}
	for _, m := range recipe.Merge {
		list := structured.At(s.root, s.base, m.Format, m.Records)
		s.merge(rows, m, list, pairUp(rows, list.Records))
	}
	return find{recipe: recipe, rows: rows, note: note}, nil
}

// replayFitting returns the rows of a page that fits a recipe, and the recipe, extended if the records hold something new.
func (s htmlSource) replayFitting(recipe *Recipe, w request) (*Recipe, []Row, error) {
	records, err := findRecords(s.root, recipe)
	if err != nil {
		return nil, nil, err
	}
	out, err := s.replay(records, recipe)
	if err != nil || !recipe.Pinned && !out.fits(recipe) {
		return nil, nil, err
	}
	if recipe.Pinned || recipe.Unread == 0 || out.unread <= recipe.Unread {
		return recipe, out.rows, nil
	}
	extended, err := extend(recipe, records, w)
	if err != nil {
		return nil, nil, err
	}
	out, err = s.replay(records, extended)
	extended.Unread = max(recipe.Unread, out.unread)
	return extended, out.rows, err
}

func (s htmlSource) discover(w request, limit int) ([]find, string, error) {
	_, finds, reason, err := s.weighLists(w, limit)
	return finds, reason, err
}

// weighLists learns the best lists in the page's HTML and its data. It also returns the chooser, which holds their scores.
func (s htmlSource) weighLists(w request, limit int) (*chooser, []find, string, error) {
	lists, subjects := structured.FromHTML(s.root, s.base)
	if err := s.stopped(); err != nil {
		return nil, nil, "", err
	}
	c := s.chooser(w, subjects)
	finds, reason, err := s.discoverHTML(c, limit)
	if err != nil || (reason == reasonEmpty || reason == reasonMissing) && len(finds) == 0 {
		return c, nil, reason, err
	}
	return c, s.withData(finds, lists, c, reason == reasonProse), reason, nil
}

// sureScore is the score from which a list is no part of a wall or of an empty shell.
const sureScore = 2

func (s htmlSource) finish(res *Result, list *find) {
	if list == nil || res.Learnt && list.score > 0 && list.score < sureScore {
		verdict := wall.Check(s.root)
		if verdict.Blocked || verdict.NeedsBrowser && (list == nil || list.score < sureScore/3.0) && res.Reason != reasonEmpty {
			*res = Result{Reason: verdict.Reason, Blocked: verdict.Blocked, NeedsBrowser: verdict.NeedsBrowser}
		}
	}
	if res.Blocked {
		return
	}
	if list == nil && !SaysEmpty(res.Reason) {
		s.nameFrames(res)
	}
	next, scripted := pager.Find(s.root, s.base, s.address)
	res.Next = cmp.Or(next, pager.FromHeader(s.page.Header, s.address))
	if res.Next == "" && scripted && len(res.Rows) > 0 {
		res.Reason, res.MoreByScript = reasonScripted, true
	}
}

// nameFrames gives the addresses of the page's frames, since a list that is not on the page may be in one.
func (s htmlSource) nameFrames(res *Result) {
	const mostFrames = 3
	for _, frame := range s.frames[:min(len(s.frames), mostFrames)] {
		res.Frames = append(res.Frames, frame.String())
	}
	if res.Frames != nil {
		res.Reason += "; it shows other pages in frames: " + strings.Join(res.Frames, " ")
	}
}

type dataSource struct{ *document }

func (s dataSource) follow(recipe *Recipe, _ request) (find, error) {
	list, err := structured.BodyAt(s.page.Body, s.page.Header.Get("Content-Type"), s.base, recipe.Records)
	if err != nil || list.Kind != recipe.Format {
		return find{}, dataError(err)
	}
	return s.readData(list, recipe), nil
}

func (s dataSource) discover(w request, limit int) ([]find, string, error) {
	lists, err := structured.FromBody(s.page.Body, s.page.Header.Get("Content-Type"), s.base)
	return s.discoverData(lists, w, limit), reasonNoData, dataError(err)
}

func (s dataSource) finish(res *Result, list *find) {
	if list == nil {
		return
	}
	switch res.Next = pager.FromHeader(s.page.Header, s.address); {
	case res.Next != "":
	case list.next != "":
		res.Next = pager.Follow(list.next, s.address)
	case list.recipe.Format == structured.JSON:
		res.Next = pager.FromJSON(s.page.Body, s.address)
	}
}

// An opaqueSource is the media type of a file that holds no markup and no data.
type opaqueSource string

func (opaqueSource) follow(*Recipe, request) (find, error) { return find{}, nil }
func (opaqueSource) spelling() value.Convention            { return value.Convention{} }
func (opaqueSource) finish(*Result, *find)                 {}

func (s opaqueSource) discover(request, int) ([]find, string, error) {
	if s == "application/pdf" {
		return nil, "errand finds no rows in a PDF; read_page gives its text", nil
	}
	return nil, "errand does not read files of type " + string(s), nil
}

func dataError(err error) error {
	if errors.Is(err, structured.ErrTooLarge) {
		return fmt.Errorf("%w: %w", ErrTooLarge, err)
	}
	return err
}

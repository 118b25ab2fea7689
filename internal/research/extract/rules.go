package extract

// This file is the one table of the engine's rules and their weights. `errand extract --explain`
// prints them by these names, and TestEveryRuleIsGuarded fails for a rule that no page needs.

// Where a part of the page stands (placement.go). Each of these marks a part as less likely to be the content.
var (
	placedByTag       = check("placed-by-tag")       // <nav>, <footer>, <aside>
	placedByName      = check("placed-by-name")      // a class, id or role such as "sidebar"
	placedByHeading   = check("placed-by-heading")   // "Related products"
	placedAtSide      = check("placed-at-side")      // the left or right column beside the one with the <h1>
	placedOutsideMain = check("placed-outside-main") // the page has a <main>, and this is not in it
	placedHidden      = check("placed-hidden")       // a closed tab or dialog
)

// What a group scores for its records (choose.go).
var (
	underTableHeader = bonus("under-table-header", 1)  // added to its richness: a header says that rows are records
	richerForLink    = bonus("richer-for-link", 0.5)   // added to its richness
	unnamedRecords   = factor("unnamed-records", 0.15) // no part of them could be a name
	unlinkedRecords  = factor("unlinked-records", 0.6) // they lead nowhere
	formLabels       = factor("form-labels", 0.3)      // their text labels controls
	listsOfLinks     = factor("lists-of-links", 0.2)   // each is a section with a list of its own
	rowsOfLinks      = factor("rows-of-links", 0.2)    // a table with a link in every cell, even in its header, is a menu
	distantMembers   = factor("distant-members", 0.7)  // a few stand far from the rest, as a teaser box does
	pastPager        = factor("past-the-pager", 0.4)   // some come after the page numbers, which end a list
	partsOfLinks     = factor("parts-of-links", 0.3)   // several stand in one link, which is the real record
	fullDespiteName  = check("full-despite-name")      // no menu has prices or dates, whatever its wrapper is called
)

// What it scores for being what was asked for (relevance.go).
var (
	namesEntity     = factor("names-entity", 1.5)     // its heading, its markup or its records do
	mixedLists      = factor("mixed-lists", 0.5)      // two lists run together, and only one names the entity
	otherEntity     = factor("other-entity", 0.65)    // its heading names another, or it is a side box that names none
	followsHeadline = factor("follows-headline", 1.3) // it comes right after the <h1>
	aboveHeadline   = factor("above-headline", 0.4)   // it is all links, and stands before the <h1>
	datedLines      = check("dated-lines")            // a line that opens or closes with a date counts as dated
	hasPrices       = factor("has-prices", 1.4)       // goods were asked for
	lacksPrices     = factor("lacks-prices", 0.6)
	hasDates        = factor("has-dates", 1.2) // events or articles were asked for
	lacksDates      = factor("lacks-dates", 0.8)
	likelyGoods     = factor("likely-goods", 1.6) // it has prices, and the entity is "item" or an uncommon word such as "kettle"
	matchesGuidance = factor("matches-guidance", 13)
)

// Why a group is refused whatever it scores (refusal.go).
var (
	refuseOffTopic       = check("off-topic")       // a short list under a heading such as "See also"
	refuseBoilerplate    = check("boilerplate")     // a menu, a filter or a footer
	refuseUndeclaredMenu = check("undeclared-menu") // Home, About, Contact
	refuseAboveHeadline  = check("menu-above-headline")
	refuseWeakAside      = check("weak-aside")    // a low score beside the content, and no word of the entity
	refuseNotFound       = check("not-found")     // an error page
	refusePassage        = check("passage")       // paragraphs or chapters
	refuseSentences      = check("sentences")     // each record is one plain sentence
	refuseCode           = check("code")          // program text
	refuseForm           = check("form")          // labels of controls
	refuseSpecification  = check("specification") // the names and values of one product
	refuseMinorInText    = check("minor-in-text") // too slight for a page that is mostly text
	refuseNoResults      = check("no-results")    // a weak list on a page that says that it has no results
	refuseSubstitutes    = check("in-place-of-results")
)

// What multiplies the score that a group needs (threshold.go). Each is true of some real lists, so none refuses alone.
var (
	doubtNoValues      = factor("no-values", 2)           // its records have nothing to compare
	doubtBareLinks     = factor("bare-links", 2)          // and are only links
	doubtPair          = factor("only-two", 2)            // two of anything may be chance
	doubtNotFirst      = factor("not-first", 4)           // a better group was refused
	doubtOutOfContent  = factor("out-of-content", 2.5)    // it stands beside the content, or is hidden
	trustNamedTwice    = factor("named-twice", 0.5)       // both the page's title and the list name the entity
	doubtEntityUnnamed = factor("entity-unnamed", 2)      // an English page never names the entity
	doubtUnannounced   = factor("unannounced", 12)        // goods, jobs and events are called so, or have prices or dates
	doubtPieceOfText   = factor("piece-of-text", 8)       // the page is an article or a manual, and never names the entity
	doubtSmallShare    = factor("small-share-of-page", 3) // it is under a quarter of the content
)

// What multiplies it on a page about one thing (topic.go).
var (
	topicOne         = factor("page-of-one-thing", 32) // a product, a job, an event or a recipe
	withdrawn        = check("withdrawn")              // a product that is no longer sold has a notice in place of its price
	topicProduct     = factor("declared-and-priced", 2.5)
	topicStory       = factor("page-of-one-story", 16)
	topicArticle     = factor("declared-article", 3)
	topicLongStory   = factor("long-story", 2)
	topicAsked       = factor("asked-for-beside-story", 0.5)
	topicAskedWithin = factor("asked-for-within-story", 1.0/3)
)

// Which lists are taken whole (widen.go, ranking.go, merge.go).
var (
	joinSections     = check("records-within-sections") // the best group is only the sections that hold the records
	joinColumns      = check("records-within-columns")
	joinClosedTabs   = check("records-in-closed-tabs")
	joinAcrossText   = check("records-after-text") // a table with the same header, or the same cards after an introduction
	joinSiblings     = check("siblings-between-records")
	joinSimilar      = check("similar-records") // like records under another wrapper
	joinFeatured     = check("featured-item")
	numberedHeadings = check("numbered-headings")     // "1. …", "2. …" in an article that ranks things
	countedHeadings  = check("counted-headings")      // or as many headings as its title promises
	partsOfRanked    = factor("parts-of-ranked", 0.3) // a list within the things that are ranked
	splitLines       = check("date-and-name-on-one-line")
	mapPins          = check("map-pins") // data with coordinates never replaces the cards that a page shows
)

// What a column scores as the title for its values (title.go).
var (
	titleNotWords   = factor("not-words", 0.3) // figures, dates, addresses of pages or invitations to click
	titleAttribute  = factor("attribute", 0.25)
	titleSummary    = factor("summary-of-card", 0.3) // it takes in the record's price
	titleShort      = factor("short", 0.35)
	titleLong       = factor("long", 0.3)
	titleProse      = factor("prose", 0.4)
	titleUnseen     = factor("hidden-or-control", 0.4)
	titleLate       = factor("late-in-record", 0.35)
	titleOtherParty = factor("author-or-place", 0.25) // it names who wrote the record, or where it is
	titleMayRepeat  = check("names-may-repeat")       // meetings and makes of a product do share names
)

// What it scores for how the page treats it. These add up.
var (
	titleByHeader     = bonus("headed-as-name", 2)
	titleByOtherHead  = bonus("headed-as-code", -0.7)
	titleByClass      = bonus("classed-as-name", 1.6)
	titleByOtherClass = bonus("classed-otherwise", -0.5)
	titleInHeading    = bonus("in-heading", 1)
	titleTopHeading   = bonus("top-heading", 1.2)
	titleBold         = bonus("bold", 0.5)
	titleFirstPlain   = bonus("first-plain-text", 0.6)
	titleOfCase       = bonus("names-two-parties", 1.5) // "Alder v. Finch"
	titleRepeated     = bonus("repeated-by-picture", 1.4)
	titleInAddress    = bonus("spelt-in-link", 0.8)
	titleEndsAddress  = bonus("ends-link", 0.9)
	titleLinksEntity  = bonus("links-to-entity", 0.9) // /jobs/7, where jobs were asked for
	titleOwnLink      = bonus("own-link", 1)
)

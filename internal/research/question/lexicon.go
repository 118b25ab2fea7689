package question

const (
	// broadNouns name things whose titles do not say what they are, so no row is asked to.
	broadNouns = "item|thing|one|unit|piece|content|coverage|matter|submission|site|website|product|listing|result|entry|record|row|option|everything|anything|something|somewhere|stuff|model|" +
		"job|hiring|work|gig|role|position|opening|vacancy|career|opportunity|posting|event|page|link|document|opinion|decision|judgment|course|" +
		"company|business|firm|organization|organisation|person|contact|book|title|movie|film|home|property|place|trail|city|country|" +
		"repository|repo|project|thread|topic|discussion|forum|review|comment|question|" + writings + "|" + trustedNouns

	// rowNouns only stand for the rows, in a condition.
	rowNouns = "items|products|listings|results|options|models|roles|jobs|positions|work|posts|articles|stories|threads|events"

	// writings are about something, which the words before them name: "AI articles".
	writings = "article|post|story|news|headline|paper|publication"

	// trustedNouns name things whose rows seldom say what they are. Unless a list shows that it holds other things too, it is trusted.
	trustedNouns = "offer|deal|announcement|release|report|notice|case|appeal|dispute|contract|loan|board|reviewer|ruling|filing|bill|tender|grant|scholarship|program|programme|class|" +
		"startup|vendor|supplier|maker|manufacturer|brand|store|shop|school|university|museum|park|member|speaker|author|video|song|track|album|game|" +
		"painting|artwork|sound|recipe|quote|ride|house|investment|restaurant|hotel|package|library|tool|app|meeting|session|show"

	// broadPairs say no more than their broad noun does.
	broadPairs = "blog post|blog article|blog entry|forum post|forum thread|forum topic|court opinion|court decision|court case|court ruling|legal opinion|" +
		"news article|news story|news item|news headline|job posting|job listing|job opening|job offer|job post|job opportunity|job vacancy|job position|" +
		"product listing|search result|research paper|github repository|github repo"

	// things are kinds of goods of which none is another, so a title that names one rules out the rest.
	things = "kettle|toaster|teapot|mug|cup|flask|bottle|plate|bowl|pan|knife|blender|grinder|microwave|oven|fridge|dishwasher|dryer|vacuum|" +
		"chair|desk|table|sofa|bed|mattress|lamp|rug|pillow|blanket|towel|candle|vase|mirror|bookcase|wardrobe|" +
		"laptop|tablet|phone|monitor|keyboard|mouse|printer|router|tv|projector|headphone|speaker|camera|lens|watch|drone|" +
		"shirt|hoodie|sweater|jacket|dress|skirt|jean|hat|glove|scarf|sock|belt|backpack|wallet|suitcase|umbrella|ring|necklace|bracelet|" +
		"guitar|ukulele|piano|violin|drum|flute|clarinet|saxophone|trumpet|bike|scooter|tent|treadmill|dumbbell|hammer|drill|pen|puzzle"

	// accessories turn a thing's name into that of something for it: "bike rack".
	accessories = "accessory|adapter|bag|battery|bracket|cable|case|charger|cleaner|cover|descaler|filter|holder|mount|mouthpiece|" +
		"pad|part|protector|rack|reed|remote|sleeve|stand|strap|string|helmet|lock|lace|sock"

	// qualityEndings make one quality of two words: "dishwasher safe".
	qualityEndings = "proof|free|safe|friendly|resistant|compatible|ready"

	// countedParts are what a number before a thing counts, where it is no number of rows: "2 person tents".
	countedParts = "person|man|player|piece|slice|port|pack|string|key|speed|burner|drawer|shelf|tier|wheel|cup|channel|way|season"

	// opinions cannot be read off a page.
	opinions = "good|bad|cheaper|relevant|great|nice|ok|okay|decent|suitable|ideal|perfect|reliable|durable|comfortable|easy|worth|better|worse|interesting|fun|beautiful|" +
		"stylish|quality|similar|like|enough|would|should|could|might|too|very|really|than|if|unless|because|least|most|more|fewer|my|our|your|after|before|when|how|why|what"
)

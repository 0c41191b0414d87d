package extract

func (r *reader) startHeading(level int, selfClosing bool) {
	lacksSlash := r.heading.open && level == r.headingLevel
	r.endHeading(false)
	r.blockEdge(+1)
	r.heading.start(maxTitle, selfClosing || lacksSlash)
	r.headingLevel, r.link.hasHeading = level, true
	// An h1 that only screen readers get usually names the page, so it is kept. Such an
	// h2 or h3 usually labels a menu.
	who := r.z.tag.audience()
	r.headingHidden = who == nobody || who == screenReadersOnly && level > 1
}

func (r *reader) endHeading(closed bool) {
	if !r.heading.open {
		return
	}
	r.heading.open = false
	var text string
	switch {
	case !closed:
		text = r.heading.unclosed()
	case len(r.heading.buf) == 0:
		text = string(r.heading.spare.buf)
	default:
		text = r.heading.upTo(r.heading.firstProse)
	}
	text = cleanHeading(text)
	r.link.heading(text)
	if text != "" && !r.headingHidden && r.headingLevel <= 3 && len(r.page.Headings) < maxHeadings {
		r.page.Headings = append(r.page.Headings, Heading{r.headingLevel, text})
		r.hasH1 = r.hasH1 || r.headingLevel == 1
	}
}

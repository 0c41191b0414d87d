package main

import "github.com/lohisoft/lohibot/examples/search/internal/index"

// An answer is what both the page and the API show.
type answer struct {
	question
	index.Found
	status int
	Err    error
}

// Previous returns the link to the nearest earlier page that has results, or "".
func (a answer) Previous() string {
	if a.Page <= 1 || a.Total == 0 {
		return ""
	}
	return a.link(min(a.Page-1, a.lastPage()))
}

// Next returns the link to the following page, or "".
func (a answer) Next() string {
	if a.Page >= a.lastPage() {
		return ""
	}
	return a.link(a.Page + 1)
}

func (a answer) lastPage() int { return min((a.Total+perPage-1)/perPage, maxPage) }

// First and Last number the hits that are shown, from 1.
func (a answer) First() int { return a.offset() + 1 }
func (a answer) Last() int  { return a.offset() + len(a.Hits) }

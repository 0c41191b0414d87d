package crawler_test

import "github.com/lohisoft/lohibot/crawler"

func (w *world) newCrawler() *crawler.Crawler {
	w.Helper()
	c, err := crawler.New(w.cfg)
	if err != nil {
		w.Fatal(err)
	}
	return c
}

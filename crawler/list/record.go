package list

import (
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// This file has the format of a visit's record of requests, a text column of visits.
//
// The write before each request adds a line. It has the answer to the previous request
// and announces the next, so a request is on record even if its worker is then killed.
// A last line has only an answer. Lines are only ever added, so a visit that is under
// way cannot bring back a path that an opt-out has erased.

// A line has these fields, with a space between them, which no cleaned URL has. Times are in milliseconds.
type line [fieldsPerLine]string

const (
	numberField = iota // from 0; a write that is tried again repeats it, and the later line counts

	lateField // how long after its announcement the previous request began
	elapsedField
	statusField // followed by a key of the map failures, if the request failed
	bytesField
	usedSourceField // empty if it is the one that was announced

	startField  // from the start of the visit
	sourceField // these two are empty if they are as in the line before
	serverField
	urlField // without the origin if that is as in the line before; without the path once that is erased

	fieldsPerLine
)

// The keys are stored, and the values are those of [Request.Failure].
var failures = map[string]string{"c": "no connection", "a": "no answer", "b": "broke off", "s": "not sent"}

const answerUnknown = "answer not recorded"

func (l line) String() string { return strings.Join(l[:], " ") + "\n" }

// A recorder writes the record of one lease.
type recorder struct {
	announced int             // how many requests
	last      crawler.Request // the latest of them
	lastStart time.Duration
	answer    line // has the answer to last; empty until that has come
}

// announce returns the line for a request that begins at start, and the recorder to go on with once the line is stored.
func (rec recorder) announce(r crawler.Request, start time.Duration) (string, recorder) {
	l := rec.nextLine()
	l[startField], l[sourceField], l[serverField] = millis(start), ifChanged(rec.last.Source, r.Source), ifChanged(rec.last.Server, r.Server)
	l[urlField] = r.URL
	if origin := weburl.URL(r.URL).Origin(); rec.announced > 0 && origin == weburl.URL(rec.last.URL).Origin() {
		l[urlField] = r.URL[len(origin):]
	}
	return l.String(), recorder{announced: rec.announced + 1, last: r, lastStart: start}
}

func (rec recorder) lastLine() string { return rec.nextLine().String() }

func (rec recorder) nextLine() line {
	l := rec.answer
	if l == (line{}) && rec.announced > 0 {
		l[statusField] = "0s" // the crawler reports every request that it tries
	}
	l[numberField] = strconv.Itoa(rec.announced)
	return l
}

// awaits reports whether e is the end of the request that was announced last.
func (rec recorder) awaits(e crawler.Event) bool {
	return rec.answer == line{} && rec.last.URL == e.URL && rec.last.Server == e.Server
}

// answered returns the recorder with the answer to its last request, which began at start.
func (rec recorder) answered(e crawler.Event, start time.Duration) recorder {
	status := strconv.Itoa(e.Status)
	switch {
	case e.Err == nil:
	case e.Status != 0:
		status += "b"
	case conn.StageOf(e.Err) < conn.Exchange:
		status += "c"
	default:
		status += "a"
	}
	rec.answer = line{
		lateField: millis(start - rec.lastStart), elapsedField: millis(e.Elapsed), statusField: status,
		bytesField: strconv.Itoa(e.Bytes), usedSourceField: ifChanged(rec.last.Source, e.Source),
	}
	return rec
}

func millis(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }

func ifChanged(before, now netip.Addr) string {
	switch {
	case now == before:
		return ""
	case !now.IsValid():
		return "-"
	}
	return now.String()
}

// splitRecord returns a record's lines. A line that repeats a number replaces the earlier line.
func splitRecord(record string) (lines []line) {
	for text := range strings.Lines(record) {
		var l line
		copy(l[:], strings.Split(strings.TrimSuffix(text, "\n"), " "))
		lines = append(lines[:min(max(number(l[numberField]), 0), len(lines))], l)
	}
	return lines
}

// number is 0 for an empty field.
func number(field string) int {
	n, _ := strconv.Atoi(field)
	return n
}

func duration(field string) time.Duration { return time.Duration(number(field)) * time.Millisecond }

func address(field string, ifEmpty netip.Addr) netip.Addr {
	if field == "" {
		return ifEmpty
	}
	addr, _ := netip.ParseAddr(field) // "-" gives the zero Addr
	return addr
}

// splitURL returns the parts of a line's URL, given the origin of the line before.
func (l line) splitURL(before string) (origin, path string) {
	url := l[urlField]
	if url == "" || url[0] == '/' {
		return before, url
	}
	origin = weburl.URL(url + "/").Origin()
	return origin, url[len(origin):]
}

// readRecord returns a record's requests. Each starts as a copy of ofVisit, which has the visit's own fields.
func readRecord(record string, ofVisit Request) (requests []Request) {
	r := ofVisit
	var origin, path string
	for _, l := range splitRecord(record) {
		if len(requests) > 0 {
			previous := &requests[len(requests)-1]
			status := strings.TrimRight(l[statusField], "abcs")
			previous.Status, previous.Failure = number(status), failures[l[statusField][len(status):]]
			previous.Started, previous.Elapsed = previous.Started.Add(duration(l[lateField])), duration(l[elapsedField])
			previous.Bytes, previous.Source = number(l[bytesField]), address(l[usedSourceField], previous.Source)
		}
		if l[startField] == "" {
			break
		}
		origin, path = l.splitURL(origin)
		r.Started, r.URL, r.Erased, r.Failure = r.Visit.Add(duration(l[startField])), origin+path, path == "", answerUnknown
		r.Source, r.Server = address(l[sourceField], r.Source), address(l[serverField], r.Server)
		requests = append(requests, r)
	}
	return requests
}

// fromRecord returns a record without the paths on the hosts that e covers.
func (e erasure) fromRecord(record string) string {
	var left strings.Builder
	var origin, path string
	for _, l := range splitRecord(record) {
		if origin, path = l.splitURL(origin); path != "" && e.covers(weburl.URL(origin+"/").Host()) {
			l[urlField] = strings.TrimSuffix(l[urlField], path)
		}
		left.WriteString(l.String())
	}
	return left.String()
}

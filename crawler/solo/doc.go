// Package solo keeps a lasting crawl list in one SQLite file, with nothing to
// install. It visits each site whenever it is due, hands each visit what the
// last one remembered, and can grow by the links that it finds.
//
// Package fleet is the same list for many machines. Its methods and types have
// the same names and fields, so a service that outgrows one machine changes the
// package and the constructor.
//
// Each request is counted in the file before it is sent, so budgets and waits
// survive a kill. A result stays in the file until the sink has accepted it, so
// it is delivered at least once, and perhaps late or twice: the sink should pass
// crawlertest.TestSink. It gets no Memory.
package solo

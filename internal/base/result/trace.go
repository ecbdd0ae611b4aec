package result

import "time"

// Trace is the evidence in a browser trace. Times are milliseconds on the trace's own clock.
type Trace struct {
	Started  time.Time
	Actions  []Action
	Requests []Request
	Console  []ConsoleLine
	// InheritsPage is true if the test used a page that was opened before it began.
	InheritsPage bool
	// Secrets are passwords that were typed, and cookies and tokens that were sent.
	Secrets []string
	// Note says why the evidence may be incomplete.
	Note string
}

// Setting is when and how a browser test ran. It helps to find the cause of a failure.
type Setting struct {
	// Began is when the first attempt started, and Retried whether there was another.
	Began   time.Time
	Retried bool
	// Timezone, Locale, ViewportWidth and the names of extra Headers are zero unless the project sets them.
	Timezone, Locale string
	ViewportWidth    int
	Headers          []string
}

// Action is a step that the test's own code took.
type Action struct {
	Title      string
	At         Frame
	Start, End float64
	Failed     bool
	// Resolved is the element that the action's locator last found.
	Resolved string
	// Pick is set if the action took one of several elements by its position, and the trace shows the page.
	Pick *Pick
}

// Pick describes an element that was taken by its position, and those that could have been taken.
type Pick struct {
	// Own is the text of the element's item, such as its row. Others are those of the items like it.
	Own    string
	Others []string
	// HasTwin is true if an element with the same text lies in another kind of place, such as a banner.
	HasTwin bool
}

// Request is one network exchange. Each hop of a redirect is a request of its own.
type Request struct {
	Method, URL string
	// Status is negative when no response arrived.
	Status     int
	Start, End float64
	// Redirect is where a 3xx response pointed.
	Redirect string
	// Aborted is the browser's reason for giving up on the request.
	Aborted string
	// Data is true for fetch, XHR and API calls, and false for pages and assets.
	Data bool
	// Page is true for the loading of a page, and FromTest for a request that the test sent itself.
	Page, FromTest bool
	// Mocked is true if a route of the tests answered, and not the server.
	Mocked bool
	// Sent is the start of the request's body, and Body that of the response, as text. Sent is never shown,
	// since a secret in it can have any name.
	Sent, Body string
	// Credentials names what the request carried to say who sent it, such as "cookie sid". It holds no
	// values. A trace lists them reliably only for a request that was answered.
	Credentials []string
}

// ConsoleLine is a console error or warning, or an uncaught exception.
type ConsoleLine struct {
	// Level is "error", "warning" or "uncaught".
	Level string
	Text  string
	Time  float64
	// Thrown is where an exception was thrown. It is zero for other lines.
	Thrown ScriptPlace
}

// ScriptPlace is a place in a script of the page.
type ScriptPlace struct {
	// URL is that of the script, or of the page that holds it.
	URL string
	// Line and Column count from 1.
	Line, Column int
	// Size is the number of bytes that the script took on the wire, or 0 if that is not known.
	Size int
	// Code is the whole line, if it is known. File is set if that was read from the project, since
	// a trace keeps pages but not scripts.
	Code, File string
}

package weburl

import "strings"

// TwinKey is the same for the spellings of a URL that nearly always are one
// page: whatever the scheme, and with or without www., a final slash or an index file.
func (u URL) TwinKey() string {
	key := strings.TrimPrefix(string(u[len(u.Scheme())+len("://"):]), "www.")
	path := before(key, '?')
	short := strings.TrimSuffix(withoutIndexFile(path), "/")
	if len(short) == len(path) {
		return key
	}
	return short + key[len(path):]
}

func withoutIndexFile(path string) string {
	slash := strings.LastIndexByte(path, '/')
	switch path[slash+1:] {
	case "index.html", "index.htm", "index.php", "index.shtml", "index.xhtml", "index.asp", "index.aspx", "index.jsp", "index.cfm",
		"default.asp", "default.aspx", "Default.asp", "Default.aspx", "default.htm", "default.html":
		return path[:slash+1]
	}
	return path
}

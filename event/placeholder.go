package event

import (
	"bytes"
)

var placeholderWords = setOf(
	"", "-", "--", "---", "?", "??", "???", ".", "*", `\n`, "n/a", "n a", "n.a.", "na", "#n/a", "#ref!", "#value!", "#name?", "#num!", "#null!", "#div/0!", "<na>", "nan", "nil", "null", "(null)", "<null>",
	"none", "(none)", "undefined", "unknown", "unk", "missing", "empty", "blank", "(blank)", "default", "tbd", "test", "other", "anonymous",
	"not set", "(not set)", "not provided", "not available", "not applicable", "not given", "unavailable", "unspecified",
	"redacted", "[redacted]", "deleted", "[deleted]", "hidden", "no address", "no email", "no phone", "same as billing",
	"无", "未知", "空", "暂无", "未填写", "未填", "不详", "未提供", "默认", "没有", "其他")

// placeholderValues are what systems fill in when they have no identifier.
var placeholderValues = setOf(
	"-1", "127.0.0.1", "::", "::1", "localhost", "255.255.255.255",
	"02:00:00:00:00:00", "9774d56d682e549c", // what Android gives for a hidden MAC address and, on old phones, every id
	"123456789", "1234567890", "0123456789", "12345678901", "13800138000",
	"d41d8cd98f00b204e9800998ecf8427e", "da39a3ee5e6b4b0d3255bfef95601890afd80709", // the hashes of an empty string
	"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855")

var placeholderMailboxes = setOf("noemail", "no-email", "no_email", "nomail", "noreply", "no-reply", "donotreply", "nobody", "no", "dummy",
	"none", "null", "na", "n/a", "unknown", "test", "deleted", "redacted")

func setOf(words ...string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}

// IsPlaceholder reports whether a normal value stands for "no value".
func (f *Field) IsPlaceholder(value []byte) bool {
	var buffer [80]byte
	lower := appendLower(buffer[:0], value)
	if isWord := placeholderWords[string(lower)]; isWord || f.Target { // product 0 is a product
		return isWord
	}
	if mailbox, _, ok := bytes.Cut(lower, []byte("@")); ok {
		return placeholderMailboxes[string(mailbox)]
	}
	const longRun = 9 // 777 may be a row number; 999999999 is not
	return placeholderValues[string(lower)] || len(bytes.Trim(lower, "0x.:- *")) == 0 ||
		len(lower) >= longRun && bytes.Count(lower, lower[:1]) == len(lower) ||
		f.Kind == Phone && len(lower) > longRun && bytes.Count(lower[1:], lower[1:2]) == len(lower)-1 // with a country code
}

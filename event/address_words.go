package event

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// The words of addresses are in switches, which cost less than maps for millions of words.

// abbreviate gives the one form of a word that has several, or "", and whether it is a sort of street.
func abbreviate(word []byte) (short string, isStreet bool) {
	switch string(word) {
	case "street", "st", "str":
		return "st", true
	case "road", "rd":
		return "rd", true
	case "avenue", "ave", "av", "avn":
		return "ave", true
	case "lane", "ln":
		return "ln", true
	case "drive", "dr", "drv":
		return "dr", true
	case "boulevard", "blvd", "boul":
		return "blvd", true
	case "court", "ct", "crt":
		return "ct", true
	case "place", "pl":
		return "pl", true
	case "terrace", "ter", "terr":
		return "ter", true
	case "circle", "cir":
		return "cir", true
	case "crescent", "cres":
		return "cres", true
	case "close", "cl":
		return "cl", true
	case "square", "sq":
		return "sq", true
	case "parkway", "pkwy":
		return "pkwy", true
	case "trail", "trl":
		return "trl", true
	case "way", "wy":
		return "way", true
	case "highway": // a number after it is the road's own
		return "hwy", false
	case "route":
		return "rte", false
	case "saint":
		return "st", false
	case "mount":
		return "mt", false
	case "north", "n":
		return "n", false
	case "south", "s":
		return "s", false
	case "east", "e":
		return "e", false
	case "west", "w":
		return "w", false
	case "northeast", "ne":
		return "ne", false
	case "northwest", "nw":
		return "nw", false
	case "southeast", "se":
		return "se", false
	case "southwest", "sw":
		return "sw", false
	case "first":
		return "1st", false
	case "second":
		return "2nd", false
	case "third":
		return "3rd", false
	case "fourth":
		return "4th", false
	case "fifth":
		return "5th", false
	case "sixth":
		return "6th", false
	case "seventh":
		return "7th", false
	case "eighth":
		return "8th", false
	case "ninth":
		return "9th", false
	case "tenth":
		return "10th", false
	}
	return "", false
}

func isDirection(short string) bool {
	switch short {
	case "n", "s", "e", "w", "ne", "nw", "se", "sw":
		return true
	}
	return false
}

func isUnitWord(word []byte) bool {
	switch string(word) {
	case "apt", "apartment", "unit", "suite", "ste", "flat", "room", "rm", "floor", "flr", "fl":
		return true
	}
	return false
}

// numbersItsRoads tells County Road 12 from Elm Road #12.
func numbersItsRoads(word []byte) bool {
	switch string(word) {
	case "county", "co", "state", "farm", "ranch", "township", "forest", "private", "market":
		return true
	}
	return false
}

// chineseParts gives one word for each thing that a number can count: 号 a house,
// 弄 a lane, 栋 a block and 室 anything inside one. Longer words come first.
var chineseParts = []struct{ word, part string }{
	{"号楼", "栋"}, {"號樓", "栋"}, {"号", "号"}, {"號", "号"}, {"弄", "弄"}, {"栋", "栋"}, {"棟", "栋"}, {"幢", "栋"}, {"座", "栋"},
	{"室", "室"}, {"单元", "室"}, {"單元", "室"}, {"楼", "室"}, {"樓", "室"}, {"层", "室"}, {"層", "室"}, {"房", "室"}, {"户", "室"},
}

func partAfterLabel(text []byte) (part string, size int) {
	for _, p := range chineseParts {
		if bytes.HasPrefix(text, []byte(p.word)) {
			return p.part, len(p.word)
		}
	}
	return "", 0
}

// appendChineseNumber appends in digits the number at the start of text, be it 一百零二 or 一〇二.
func appendChineseNumber(dst, text []byte) (_, rest []byte) {
	const mostBytes = 3 * 9
	sum, digits := 0, 0
	for rest = text; len(text)-len(rest) < mostBytes; {
		r, size := utf8.DecodeRune(rest)
		if n := chineseNumeral(r); n < 0 {
			break
		} else if n < 10 {
			digits = 10*digits + n
		} else {
			sum, digits = sum+max(1, digits)*n, 0
		}
		rest = rest[size:]
	}
	if len(rest) == len(text) {
		return dst, text
	}
	return strconv.AppendInt(dst, int64(sum+digits), 10), rest
}

func chineseNumeral(r rune) int {
	switch r {
	case '零', '〇':
		return 0
	case '一':
		return 1
	case '二', '两':
		return 2
	case '三':
		return 3
	case '四':
		return 4
	case '五':
		return 5
	case '六':
		return 6
	case '七':
		return 7
	case '八':
		return 8
	case '九':
		return 9
	case '十':
		return 10
	case '百':
		return 100
	case '千':
		return 1000
	}
	return -1
}

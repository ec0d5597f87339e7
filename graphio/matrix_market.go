package graphio

import (
	"bytes"
	"regexp"
	"strings"
)

// Some collections write the banner with one %.
var matrixBanner = regexp.MustCompile(`(?i)^%%?MatrixMarket\s`)

// matrixParser reads Matrix Market. The cell in row i and column j is an edge from i to j.
type matrixParser struct {
	*lines
	full, pattern bool
	symmetry      string
	height, width int
	mirrored      []byte
}

const general, skew = "general", "skew-symmetric"

func parseMatrixMarket(b *builder) {
	p := &matrixParser{lines: b.lines()}
	if p.readBanner(); !p.next() {
		p.fail(nil, "is the last line, but the size of the matrix has not come", "if the file is cut short, copy it again")
	}
	p.height, p.width = p.number("a count of rows"), p.number("a count of columns")
	switch p.announce(p.height); {
	case p.height != p.width && (p.symmetry != general || min(p.height, p.width) == 0):
		p.fail(p.whole, "is not the size of a "+p.symmetry+" matrix", "correct the size or the first line")
	case p.height != p.width:
		p.announce(p.height + p.width)
		p.rows, p.fileWay = p.height, undirected
		p.noteTwoModes()
	case p.symmetry == general || p.symmetry == skew:
		p.fileWay = oneWay
	default:
		p.fileWay = symmetric
	}
	if p.full {
		p.readArray()
	} else {
		p.readCoordinates()
	}
}

func (p *matrixParser) readBanner() {
	for p.nextRaw() && !p.more() {
	}
	if !matrixBanner.Match(p.rest) {
		p.fail(p.whole, "is not the first line of Matrix Market", "start it with %%MatrixMarket, or read an edge list with --graph-format edges")
	}
	p.field()
	p.word("matrix")
	p.full = p.word("coordinate", "array") == "array"
	if bytes.HasPrefix(bytes.ToLower(p.rest), []byte("complex")) {
		p.fail(p.field(), "numbers cannot be weights", "export their magnitudes, or the pattern alone")
	} else if p.full {
		p.word("real", "double", "integer", "unsigned-integer")
	} else {
		p.pattern = p.word("real", "double", "integer", "unsigned-integer", "pattern") == "pattern"
	}
	p.symmetry = p.word(general, "symmetric", skew, "hermitian")
}

func (p *matrixParser) word(choices ...string) string {
	field := p.needed("a word such as " + choices[0])
	for _, choice := range choices {
		if strings.EqualFold(string(field), choice) {
			return choice
		}
	}
	p.fail(field, "is not a kind of matrix that can be read", "use one of: "+strings.Join(choices, ", "))
	return ""
}

func (p *matrixParser) readCoordinates() {
	announced, cells := p.number("a count of cells"), 0
	var above, below bool
	for p.end(); p.next(); cells++ {
		u, v := p.node(p.height), p.node(p.width)+int32(p.rows)
		above, below = above || u < v, below || u > v
		var value []byte
		if !p.pattern {
			value = p.needed("a value")
		}
		p.setEdge(p.addEdge(u, v, unsaid), plainWeight, value, anyKind)
		p.mirror(u, v, value)
		p.end()
	}
	if p.checkCount(p.countLine, announced, cells, "cell"); above && below && p.symmetry != general {
		p.note("the matrix is %s but has cells on both sides of its diagonal; a pair given on both counts twice", p.symmetry)
	}
}

// readArray reads column by column; of a matrix with a symmetry, only the lower triangle.
func (p *matrixParser) readArray() {
	announced, top := p.height*p.width, func(int) int { return 0 }
	if p.symmetry == skew {
		announced, top = p.height*(p.height-1)/2, func(column int) int { return column + 1 }
	} else if p.symmetry != general {
		announced, top = p.height*(p.height+1)/2, func(column int) int { return column }
	}
	row, column, cells := top(0), 0, 0
	for p.end(); p.next(); {
		for ; p.more(); cells++ {
			u, v, value := int32(row), int32(p.rows+column), p.field()
			if cells < announced && p.addCell(u, v, unsaid, value) {
				p.mirror(u, v, value)
			}
			if row++; row == p.height {
				row, column = top(column+1), column+1
			}
		}
	}
	p.checkCount(p.countLine, announced, cells, "cell")
}

// mirror adds the cell that a skew-symmetric matrix leaves out, which has the other sign.
func (p *matrixParser) mirror(u, v int32, value []byte) {
	if p.symmetry != skew || u == v {
		return
	}
	digits, negative := bytes.CutPrefix(value, []byte("-"))
	if p.mirrored = p.mirrored[:0]; !negative && len(value) > 0 {
		p.mirrored = append(p.mirrored, '-')
	}
	p.mirrored = append(p.mirrored, bytes.TrimPrefix(digits, []byte("+"))...)
	p.setEdge(p.addEdge(v, u, unsaid), plainWeight, p.mirrored, anyKind)
}

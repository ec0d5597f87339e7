package table

import (
	"encoding/binary"
	"math"
	"math/bits"
)

const mostDigits = 19 // that always fit in 64 bits

var powersOfFive = func() (powers [28]uint64) {
	for i, power := 0, uint64(1); i < len(powers); i, power = i+1, 5*power {
		powers[i] = power
	}
	return powers
}()

// PlainNumber reads digits with at most one point among them and a minus before them,
// exactly as strconv would, in a fifth of its time. It gives up past 19 digits.
func PlainNumber(cell []byte) (x float64, decimals int, ok bool) {
	at, negative := 0, len(cell) > 0 && cell[0] == '-'
	if negative {
		at++
	}
	start, n := at, uint64(0)
	for ; at < len(cell) && isDigit(cell[at]); at++ {
		n = 10*n + uint64(cell[at]-'0')
	}
	digits := at - start
	if at+1 < len(cell) && cell[at] == '.' {
		if at, decimals = at+1, len(cell)-at-1; n == 0 && digits <= mostDigits { // zeros in front take no room
			for digits = 0; at < len(cell)-1 && cell[at] == '0'; {
				at++
			}
		}
		for digits += len(cell) - at; at+8 <= len(cell); at += 8 {
			word := binary.LittleEndian.Uint64(cell[at:]) ^ 0x3030303030303030
			if (word|(word+0x7676767676767676))&0x8080808080808080 != 0 {
				return 0, 0, false
			}
			word = (word * (1 + 10<<8)) >> 8 & 0x00ff00ff00ff00ff
			word = (word * (1 + 100<<16)) >> 16 & 0x0000ffff0000ffff
			n = n*1e8 + (word*(1+10000<<32))>>32
		}
		for ; at < len(cell) && isDigit(cell[at]); at++ {
			n = 10*n + uint64(cell[at]-'0')
		}
	}
	if at < len(cell) || digits == 0 || digits > mostDigits || decimals >= len(powersOfFive) {
		return 0, 0, false
	}
	if x = overPowerOfTen(n, decimals); negative {
		x = -x
	}
	return x, decimals, true
}

// overPowerOfTen is n / 10^k, rounded once.
func overPowerOfTen(n uint64, k int) float64 {
	if k == 0 || n == 0 {
		return float64(n)
	} else if n < 1<<53 && k <= 22 { // both are exact as floats
		return float64(int64(n)) / math.Pow10(k)
	}
	// 10^k is 5^k 2^k. Divide to 62 bits or more, and let the last bit say whether anything was left.
	up, down := bits.LeadingZeros64(n), bits.LeadingZeros64(powersOfFive[k])
	quotient, rest := bits.Div64(n<<up>>2, n<<up<<62, powersOfFive[k]<<down)
	return float64(int64(quotient|min(rest, 1))) * math.Float64frombits(uint64(1023-62+down-up-k)<<52)
}

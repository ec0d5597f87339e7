package event

import (
	"bytes"
	"context"
	"encoding/binary"
	"net/netip"

	"github.com/ringfinder/ringfinder/internal/radix"
)

// subnets takes the two families apart, since the short keys of IPv4 sort in half the time.
func (g *grouper) subnets(ctx context.Context) error {
	for _, family := range []struct {
		mark   byte
		key    func(*struct{}, []byte) (uint64, bool)
		prefix func(key uint64) netip.Prefix
	}{{'.', subnet4, prefix4}, {':', subnet6, prefix6}} {
		if bytes.IndexByte(g.Base.Values.Text, family.mark) < 0 {
			continue
		}
		all, err := sortByKey(ctx, g, family.key)
		if err != nil {
			return err
		}
		var label []byte
		for lo, hi := range radix.Runs(all.keys) {
			if hi-lo > 1 {
				label = family.prefix(all.keys[lo]).AppendTo(label[:0])
				g.addGroup(label, all.values[lo:hi], false)
			}
		}
	}
	return nil
}

// subnet4 is the first three bytes of an IPv4 address. Unlike netip, it needs no string.
func subnet4(_ *struct{}, value []byte) (key uint64, ok bool) {
	var part uint64
	dots, digits := 0, 0
	for _, c := range value {
		if c == '.' && digits > 0 {
			key, part, dots, digits = key<<8|part, 0, dots+1, 0
		} else if part, digits = 10*part+uint64(c-'0'), digits+1; c-'0' > 9 || part > 255 || digits > 3 {
			return 0, false
		}
	}
	const loopback, broadcast = 127 << 16, 1<<24 - 1 // the homes of placeholders, as is 0
	return key, dots == 3 && digits > 0 && key != 0 && key != loopback && key != broadcast
}

func prefix4(key uint64) netip.Prefix {
	return netip.PrefixFrom(netip.AddrFrom4([4]byte{byte(key >> 16), byte(key >> 8), byte(key)}), 24)
}

// subnet6 is the first eight bytes of an IPv6 address in its normal form.
func subnet6(_ *struct{}, value []byte) (key uint64, ok bool) {
	if bytes.IndexByte(value[:min(len(value), 5)], ':') < 0 {
		return 0, false
	}
	var groups [8]uint16
	count, digits, gap := 0, 0, -1
	for _, c := range value {
		switch digit := bytes.IndexByte([]byte("0123456789abcdef"), c); {
		case c == ':' && digits > 0:
			count, digits = count+1, 0
		case c == ':' && gap < 0:
			gap = count
		case digit < 0 || digits == 4 || count == len(groups):
			return 0, false
		default:
			groups[count], digits = groups[count]<<4|uint16(digit), digits+1
		}
	}
	if digits > 0 {
		count++
	}
	if gap >= 0 {
		zeros := len(groups) - count
		copy(groups[gap+zeros:], groups[gap:count])
		clear(groups[gap : gap+zeros])
	}
	for _, group := range groups[:4] {
		key = key<<16 | uint64(group)
	}
	return key, key != 0 && (gap >= 0) == (count < len(groups))
}

func prefix6(key uint64) netip.Prefix {
	var address [16]byte
	binary.BigEndian.PutUint64(address[:], key)
	return netip.PrefixFrom(netip.AddrFrom16(address), 64)
}

package table

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// appendValue writes a Parquet value as a CSV export would, so that both give the same ids.
type appendValue func(text []byte, v parquet.Value) []byte

func valueFormat(t parquet.Type) appendValue {
	if logical := t.LogicalType(); logical != nil {
		switch logical := logical.Value.(type) {
		case *format.DateType:
			return func(text []byte, v parquet.Value) []byte {
				return time.Unix(int64(v.Int32())*86400, 0).UTC().AppendFormat(text, time.DateOnly)
			}
		case *format.TimestampType:
			perSecond := int64(time.Second / logical.Unit.Value.Duration())
			return func(text []byte, v parquet.Value) []byte {
				return appendInstant(text, v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond))
			}
		case *format.TimeType:
			return func(text []byte, v parquet.Value) []byte {
				return time.Time{}.Add(time.Duration(v.Int64())*logical.Unit.Value.Duration()).AppendFormat(text, time.TimeOnly)
			}
		case *format.DecimalType:
			return decimalFormat(int(logical.Scale))
		case *format.UUIDType:
			return func(text []byte, v parquet.Value) []byte {
				b := v.ByteArray()
				return fmt.Appendf(text, "%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
			}
		case *format.IntType:
			if !logical.IsSigned && t.Kind() == parquet.Int32 {
				return func(text []byte, v parquet.Value) []byte { return strconv.AppendUint(text, uint64(v.Uint32()), 10) }
			} else if !logical.IsSigned {
				return func(text []byte, v parquet.Value) []byte { return strconv.AppendUint(text, v.Uint64(), 10) }
			}
		}
	}
	return appendPhysical
}

func holdsText(t parquet.Type) bool {
	if logical := t.LogicalType(); logical != nil {
		if _, decimal := logical.Value.(*format.DecimalType); decimal {
			return false
		}
	}
	return t.Kind() == parquet.ByteArray || t.Kind() == parquet.FixedLenByteArray
}

func appendPhysical(text []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(text, v.Boolean())
	case parquet.Int32:
		return strconv.AppendInt(text, int64(v.Int32()), 10)
	case parquet.Int64:
		return strconv.AppendInt(text, v.Int64(), 10)
	case parquet.Int96: // Spark's timestamp: nanoseconds of the day, then the Julian day
		const unixEpochDay = 2440588
		words := v.Int96()
		return appendInstant(text, (int64(words[2])-unixEpochDay)*86400, int64(words[1])<<32|int64(words[0]))
	case parquet.Float:
		return appendFloat(text, float64(v.Float()), 32, 1<<24)
	case parquet.Double:
		return appendFloat(text, v.Double(), 64, 1<<53)
	}
	return appendText(text, v.ByteArray())
}

// appendText writes binary values, such as packed addresses and hashes, in hexadecimal.
func appendText(text, value []byte) []byte {
	if !utf8.Valid(value) || bytes.IndexByte(value, 0) >= 0 {
		return hex.AppendEncode(text, value)
	}
	return append(text, value...)
}

func appendInstant(text []byte, seconds, nanoseconds int64) []byte {
	return time.Unix(seconds, nanoseconds).UTC().AppendFormat(text, time.RFC3339Nano)
}

// appendFloat writes whole numbers plainly, since data frames turn ids into
// floats. Past exact, digits are lost, and an exponent makes that visible.
func appendFloat(text []byte, x float64, size int, exact float64) []byte {
	if math.IsNaN(x) {
		return text
	} else if math.Abs(x) > exact {
		return strconv.AppendFloat(text, x, 'E', -1, size)
	}
	return strconv.AppendFloat(text, x, 'f', -1, size)
}

func decimalFormat(scale int) appendValue {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(min(scale, 100))), nil)
	return func(text []byte, v parquet.Value) []byte {
		var n big.Int
		if kind := v.Kind(); kind == parquet.Int32 {
			n.SetInt64(int64(v.Int32()))
		} else if kind == parquet.Int64 {
			n.SetInt64(v.Int64())
		} else if b := v.ByteArray(); n.SetBytes(b).BitLen() == 8*len(b) && len(b) > 0 { // two's complement
			n.Sub(&n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
		return append(text, new(big.Rat).SetFrac(&n, unit).FloatString(min(scale, 100))...)
	}
}

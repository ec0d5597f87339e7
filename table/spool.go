package table

import (
	"context"
	"errors"
	"io"
)

const spoolChunk = 1 << 20

// spool keeps a stream in memory as it is read, so that it can be read again. No
// part of it reaches the disk, since it may be a query's whole result.
type spool struct {
	stream  *io.PipeReader
	stop    func() bool
	chunks  [][]byte
	size    int64
	end     error  // why the stream ended, once it has
	most    int64  // if not 0, a longer stream ends in errExpands
	abort   func() // stops a producer that is not writing
	forgets bool   // no further pass will come, so what has been read can go
}

// newSpool runs produce beside its reader. A producer that waits for input does not delay a cancellation.
func newSpool(ctx context.Context, produce func(w io.Writer) error) *spool {
	stream, w := io.Pipe()
	go func() { w.CloseWithError(produce(w)) }()
	return &spool{stream: stream, stop: context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })}
}

// extend reads on until the spool holds size bytes or the stream ends.
func (s *spool) extend(size int64) {
	for s.size < size && s.end == nil {
		if int(s.size/spoolChunk) == len(s.chunks) {
			s.chunks = append(s.chunks, make([]byte, min(spoolChunk, 4<<10+s.size)))
		} else if s.size == int64(len(s.chunks[0])) && s.size < spoolChunk { // the first one grows, as a table may have many small parts
			s.chunks[0] = append(s.chunks[0], make([]byte, 3*s.size)...)
		}
		var n int
		n, s.end = s.stream.Read(s.chunks[s.size/spoolChunk][s.size%spoolChunk:])
		if s.size += int64(n); s.most > 0 && s.size > s.most {
			s.end = errExpands
		}
	}
}

// ReadAt is safe for concurrent use only once the stream has ended.
func (s *spool) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, errors.New("an offset is negative")
	}
	for s.extend(offset + int64(len(p))); n < len(p) && offset < s.size; {
		chunk := offset / spoolChunk
		copied := copy(p[n:], s.chunks[chunk][offset%spoolChunk:min(spoolChunk, s.size-chunk*spoolChunk)])
		if n, offset = n+copied, offset+int64(copied); s.forgets && offset%spoolChunk == 0 {
			s.chunks[chunk] = nil
		}
	}
	if n < len(p) {
		return n, s.end
	}
	return n, nil
}

func (s *spool) Close() {
	s.stop()
	if s.abort != nil {
		s.abort()
	}
	s.stream.Close()
}

package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

const (
	mostFiles   = 64
	mostUploads = 8 // that wait for a job, so that they cannot fill the disk
	uploadLife  = 24 * time.Hour
	uploadTime  = time.Hour
	// waitingMark ends the name of an empty file beside each upload that no run was made of, so that those of a killed server can be told.
	waitingMark = ".waiting"
)

// Upload is some files, waiting for a job.
type Upload struct {
	ID    string         `json:"upload"`
	Files []UploadedFile `json:"files"`
}

// UploadedFile is one of them, under the name that the server gave it.
type UploadedFile struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// uploads keeps each in a folder of its own. One that a run was made of stays, as that run's source; any other goes.
type uploads struct {
	dir string
	sync.Mutex
	waiting map[string]*upload
}

type upload struct {
	Upload
	dir   string
	made  time.Time
	users int // the request that writes it, or the jobs that read it
}

func newUploads(o Options) *uploads {
	dir, _ := filepath.Abs(filepath.Join(o.Workspace, "uploads"))
	return &uploads{dir: dir, waiting: map[string]*upload{}}
}

const idLength = 16

func newID() string { return strings.ToLower(rand.Text()[:idLength]) }

func (u *uploads) begin() (*upload, error) {
	u.Lock()
	defer u.Unlock()
	if len(u.waiting) >= mostUploads {
		var oldest *upload
		for _, other := range u.waiting {
			if other.users == 0 && (oldest == nil || other.made.Before(oldest.made)) {
				oldest = other
			}
		}
		if oldest == nil {
			return nil, huma.Error429TooManyRequests("too many uploads are under way; try again later")
		}
		u.remove(oldest)
	}
	own := &upload{Upload: Upload{ID: newID()}, made: time.Now(), users: 1}
	own.dir, u.waiting[own.ID] = filepath.Join(u.dir, own.ID), own
	return own, nil
}

// use keeps an upload from being removed until done.
func (u *uploads) use(id string) (*upload, error) {
	u.Lock()
	defer u.Unlock()
	own := u.waiting[id]
	if own == nil {
		return nil, huma.Error404NotFound("there is no such upload; it may have been used for a run, or have expired")
	}
	own.users++
	return own, nil
}

func (u *uploads) done(own *upload, keepForGood bool) {
	u.Lock()
	defer u.Unlock()
	if own.users--; keepForGood {
		delete(u.waiting, own.ID)
		os.Remove(own.dir + waitingMark)
	} else if own.Files == nil {
		u.remove(own)
	}
}

func (u *uploads) remove(own *upload) {
	delete(u.waiting, own.ID)
	os.RemoveAll(own.dir)
	os.Remove(own.dir + waitingMark)
}

func (u *uploads) removeOlderThan(age time.Duration) {
	u.Lock()
	defer u.Unlock()
	for _, own := range u.waiting {
		if own.users == 0 && time.Since(own.made) >= age {
			u.remove(own)
		}
	}
}

// expire also removes what an earlier server left.
func (u *uploads) expire() {
	u.removeOlderThan(uploadLife)
	entries, _ := os.ReadDir(u.dir)
	u.Lock()
	defer u.Unlock()
	for _, entry := range entries {
		if id, marked := strings.CutSuffix(entry.Name(), waitingMark); marked && len(id) == idLength && u.waiting[id] == nil {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) >= uploadLife {
				u.remove(&upload{dir: filepath.Join(u.dir, id)})
			}
		}
	}
}

func (u *uploads) close() { u.removeOlderThan(0) }

// path is the only way from a name in a request to a file.
func (u *upload) path(name string) (string, error) {
	if !slices.ContainsFunc(u.Files, func(f UploadedFile) bool { return f.Name == name }) {
		return "", huma.Error422UnprocessableEntity("the upload has no file of that name")
	}
	return filepath.Join(u.dir, name), nil
}

// tell takes the server's own paths out of a message about the files.
func (u *upload) tell(message string) string {
	return strings.ReplaceAll(message, u.dir+string(filepath.Separator), "")
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN._ -]+|^[. ]+|[. ]+$`)

// safeName keeps of a file's name what means nothing to a file system or a reader: no folder, pattern, sheet or address.
func safeName(name string) string {
	letters := []rune(name[strings.LastIndexAny(name, `/\`)+1:])
	if name = unsafeInName.ReplaceAllString(string(letters[max(0, len(letters)-60):]), "_"); !filepath.IsLocal(name) {
		return "_" + name
	}
	return name
}

func (s *Server) addUploads() {
	schemas, binary := s.api.OpenAPI().Components.Schemas, &huma.Schema{Type: "string", Format: "binary"}
	operation := &huma.Operation{Method: http.MethodPost, Path: "/api/uploads", OperationID: "upload", Summary: "Upload tables, graphs or features for a job",
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
			"multipart/form-data": {Schema: &huma.Schema{Type: "object", Properties: map[string]*huma.Schema{"files": {Type: "array", Items: binary}}}}}},
		Responses: map[string]*huma.Response{"201": {Description: "Created", Content: map[string]*huma.MediaType{
			"application/json": {Schema: schemas.Schema(reflect.TypeFor[Upload](), true, "")}}}}}
	s.api.OpenAPI().AddOperation(operation)
	// The library would hold the form in memory or in a shared temporary folder, so this streams it itself.
	s.api.Adapter().Handle(operation, func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		made, err := s.receive(w, r)
		if meant, ok := errors.AsType[huma.StatusError](err); ok {
			refuse(w, meant.GetStatus(), meant.Error())
		} else if err != nil {
			s.Log.Error("upload failed", "error", err)
			refuse(w, http.StatusInternalServerError, "the server could not store that; its log says why")
		} else {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusCreated)
			s.api.Marshal(w, "application/json", made)
		}
	})
	route(s, http.MethodPost, "/api/uploads/{upload}/roles", "guess-roles", "The columns of the uploaded tables, and the roles guessed for them", http.StatusOK, s.guessRoles)
}

func (s *Server) receive(w http.ResponseWriter, r *http.Request) (Upload, error) {
	tooLarge := huma.NewError(http.StatusRequestEntityTooLarge, fmt.Sprintf("an upload may have %s bytes; the server's --max-upload sets that", words.Number(int(s.MaxUpload))))
	if r.ContentLength > s.MaxUpload {
		return Upload{}, tooLarge
	}
	http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTime))
	r.Body = http.MaxBytesReader(w, r.Body, s.MaxUpload)
	form, err := r.MultipartReader()
	if err != nil {
		return Upload{}, huma.Error400BadRequest("send the files as multipart/form-data")
	}
	own, err := s.uploads.begin()
	if err != nil {
		return Upload{}, err
	}
	defer s.uploads.done(own, false)
	files, err := saveParts(form, own.dir)
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return Upload{}, tooLarge
	} else if _, ours := errors.AsType[*os.PathError](err); err != nil && !ours {
		return Upload{}, huma.Error400BadRequest(err.Error())
	} else if err == nil {
		own.Files = files
	}
	return own.Upload, err
}

func saveParts(form *multipart.Reader, dir string) (files []UploadedFile, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	} else if err := os.WriteFile(dir+waitingMark, nil, 0o600); err != nil {
		return nil, err
	}
	for {
		part, err := form.NextPart()
		if err == io.EOF && files != nil {
			return files, nil
		} else if err == io.EOF || err == nil && (part.FileName() == "" || len(files) == mostFiles) {
			return nil, fmt.Errorf("send from 1 to %d files, and nothing else", mostFiles)
		} else if err != nil {
			return nil, err
		}
		name := safeName(part.FileName())
		for slices.ContainsFunc(files, func(f UploadedFile) bool { return strings.EqualFold(f.Name, name) }) {
			name = "_" + name
		}
		file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return nil, err
		}
		size, err := io.Copy(file, part)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		files = append(files, UploadedFile{name, size})
	}
}

// TableRequest is an uploaded file, and how to read it.
type TableRequest struct {
	Name      string      `json:"name"`
	Roles     event.Roles `json:"roles,omitzero" required:"false" doc:"with none, they are guessed"`
	Sheet     string      `json:"sheet,omitempty"`
	Encoding  string      `json:"encoding,omitempty"`
	DateOrder string      `json:"date_order,omitempty" enum:"dmy,mdy"`
	Decimal   string      `json:"decimal,omitempty" enum:"point,comma"`

	SkipBlankAccounts bool `json:"skip_blank_accounts,omitempty"`
}

// sources takes all the files if no table is named.
func (u *upload) sources(tables []TableRequest) (sources []event.Source, err error) {
	if len(tables) == 0 {
		for _, f := range u.Files {
			tables = append(tables, TableRequest{Name: f.Name})
		}
	}
	for _, t := range tables {
		path, err := u.path(t.Name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, event.Source{Path: path, Roles: t.Roles, SkipBlankAccounts: t.SkipBlankAccounts,
			Options: table.Options{Sheet: t.Sheet, Encoding: t.Encoding, DateOrder: t.DateOrder, Decimal: t.Decimal}})
	}
	return sources, nil
}

// Tables names some files of an upload; none is all.
type Tables struct {
	Tables []TableRequest `json:"tables,omitempty" maxItems:"64"`
}

// GuessedTable is what the start of a table shows.
type GuessedTable struct {
	Name    string      `json:"name"`
	Columns []string    `json:"columns"`
	Sample  [][]string  `json:"sample" doc:"its first rows, with long numbers masked"`
	Roles   event.Roles `json:"roles"`
	Problem string      `json:"problem,omitempty" doc:"why it cannot be read"`
}

// Guess is the roles of some tables.
type Guess struct {
	Tables  []GuessedTable `json:"tables"`
	Notes   []string       `json:"notes"`
	Problem string         `json:"problem,omitempty" doc:"why the roles are not clear"`
}

func (s *Server) guessRoles(ctx context.Context, in *struct {
	Upload string `path:"upload"`
	Body   Tables
}) (g Guess, err error) {
	own, err := s.uploads.use(in.Upload)
	if err != nil {
		return g, err
	}
	defer s.uploads.done(own, false)
	sources, err := own.sources(in.Body.Tables)
	if err != nil {
		return g, err
	}
	done, err := s.inTurn(ctx)
	if err != nil {
		return g, err
	}
	defer done()
	tables, notes, err := event.GuessRoles(ctx, sources...)
	if g.Notes = []string{}; err != nil {
		g.Problem = own.tell(err.Error())
	}
	for _, note := range notes {
		g.Notes = append(g.Notes, own.tell(note))
	}
	for i, source := range sources {
		guessed := previewOf(ctx, own, source)
		if err == nil {
			guessed.Roles = tables[i].Roles
		}
		g.Tables = append(g.Tables, guessed)
	}
	return g, nil
}

func previewOf(ctx context.Context, own *upload, source event.Source) GuessedTable {
	guessed := GuessedTable{Name: filepath.Base(source.Path), Columns: []string{}, Sample: [][]string{}, Roles: source.Roles}
	t, err := table.Open(ctx, source.Path, source.Options)
	if err != nil {
		guessed.Problem = own.tell(err.Error())
		return guessed
	}
	defer t.Close()
	guessed.Columns, guessed.Sample = t.Columns, append(guessed.Sample, t.Sample[:min(3, len(t.Sample))]...)
	for _, row := range guessed.Sample {
		for c, cell := range row {
			row[c] = event.KindByName(t.Columns[c]).Show(cell)
		}
	}
	return guessed
}

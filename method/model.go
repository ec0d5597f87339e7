package method

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
)

// Model is what a method learned, in a form that can be saved.
type Model struct {
	Method   string
	Settings map[string]string
	Nodes    *ids.List           // nil, or those that the rows of its arrays belong to, in natural order
	Arrays   map[string]*Vectors // matrices, by name
}

// IsForReading reports whether an option says only how to read communities from a model's output. Any other is fixed once the model is fitted.
func IsForReading(option string) bool { return option == "overlap" || option == "threshold" }

// ModelVersion is the version of the files that Save writes. LoadModel reads every one up to it.
const ModelVersion = 1

const modelFormat = "ringfinder model"

// modelFile is a model as JSON.
type modelFile struct {
	Format   string                `json:"format"`
	Version  int                   `json:"version"`
	Method   string                `json:"method"`
	Settings map[string]string     `json:"settings"`
	Nodes    []string              `json:"nodes"`
	Arrays   map[string]savedArray `json:"arrays"`
}

type savedArray struct {
	Columns int    `json:"columns"`
	CRC32   uint32 `json:"crc32"`
	Values  []byte `json:"float32le"`
}

// Save writes the model as JSON. Any earlier file is replaced only when the new one is whole.
func (m *Model) Save(path string) error {
	file := modelFile{Format: modelFormat, Version: ModelVersion, Method: m.Method, Settings: m.Settings, Arrays: map[string]savedArray{}}
	for u := 0; m.Nodes != nil && u < m.Nodes.Len(); u++ {
		file.Nodes = append(file.Nodes, m.Nodes.At(int32(u)))
	}
	for name, array := range m.Arrays {
		values, _ := binary.Append(nil, binary.LittleEndian, array.Values) // floats have a fixed size
		file.Arrays[name] = savedArray{array.Dimensions, crc32.ChecksumIEEE(values), values}
	}
	return atomicfile.Write(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(file) })
}

// LoadModel reads what Save wrote.
func LoadModel(path string) (*Model, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	var file modelFile
	damaged := func(why string) error {
		return fmt.Errorf("%s is not a whole ringfinder model (%s); name a file that --save-model wrote", path, why)
	}
	switch err := json.NewDecoder(source).Decode(&file); {
	case file.Format == modelFormat && file.Version > ModelVersion:
		return nil, fmt.Errorf("%s has format version %d, and this ringfinder reads up to %d; upgrade it", path, file.Version, ModelVersion)
	case err != nil:
		return nil, damaged(err.Error())
	case file.Format != modelFormat || file.Version < 1:
		return nil, damaged("it does not name that format")
	}
	m := &Model{Method: file.Method, Settings: file.Settings, Arrays: map[string]*Vectors{}}
	for u, id := range file.Nodes {
		if u == 0 {
			m.Nodes = &ids.List{}
		} else if ids.Compare(m.Nodes.Bytes(int32(u-1)), []byte(id)) >= 0 {
			return nil, damaged("its nodes are out of order")
		}
		m.Nodes.Append([]byte(id))
	}
	for name, saved := range file.Arrays {
		array := &Vectors{saved.Columns, make([]float32, len(saved.Values)/4)}
		_, err := binary.Decode(saved.Values, binary.LittleEndian, array.Values)
		if err != nil || saved.Columns < 1 || len(array.Values)%saved.Columns != 0 || crc32.ChecksumIEEE(saved.Values) != saved.CRC32 ||
			slices.ContainsFunc(array.Values, func(x float32) bool { return !(math.Abs(float64(x)) <= math.MaxFloat32) }) {
			return nil, damaged("its numbers have changed")
		}
		m.Arrays[name] = array
	}
	return m, nil
}

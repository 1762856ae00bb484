package git

import (
	"bufio"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// ErrTooLarge is returned instead of a blob that is over the caller's limit.
var ErrTooLarge = errors.New("file too large")

// Blobs reads from the object store through one git process, which starts with
// the first read. It is safe for concurrent use.
type Blobs struct {
	mu  sync.Mutex
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader

	lacked bool
}

// Blobs returns a reader, which the caller must close.
func (r *Repo) Blobs(ctx context.Context) *Blobs {
	return &Blobs{cmd: r.command(ctx, "cat-file", "--batch")}
}

// Read returns the object with the given id, or with a name such as "HEAD:./file".
// If there is none, the error is fs.ErrNotExist.
func (b *Blobs) Read(name string, limit int64) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	size, err := b.request(name)
	if err != nil {
		b.lacked = b.lacked || !strings.Contains(name, ":")
		return nil, err
	}
	if size > limit {
		_, _ = io.CopyN(io.Discard, b.out, size+1)
		return nil, ErrTooLarge
	}
	data := make([]byte, size+1) // git ends each object with a newline
	_, err = io.ReadFull(b.out, data)
	return data[:size], err
}

// Lacked reports whether an object was asked for by its id and could not be had.
func (b *Blobs) Lacked() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.lacked
}

func (b *Blobs) request(name string) (size int64, err error) {
	if b.out == nil {
		if err := b.start(); err != nil {
			return 0, err
		}
	}
	_, _ = io.WriteString(b.in, name+"\n") // a failure shows in the answer
	header, err := b.out.ReadString('\n')
	if err != nil {
		return 0, errors.New("git could not read it; in a partial clone, fetch the missing objects first")
	}
	size, err = strconv.ParseInt(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("not in git's object store: %w", fs.ErrNotExist)
	}
	return size, nil
}

func (b *Blobs) start() (err error) {
	if b.in, err = b.cmd.StdinPipe(); err != nil {
		return err
	}
	out, err := b.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	b.out = bufio.NewReaderSize(out, 64<<10)
	return b.cmd.Start()
}

// Close ends the git process.
func (b *Blobs) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.in != nil {
		_ = b.in.Close()
		_ = b.cmd.Wait()
	}
}

// BlobID returns git's name for data, in the same hash function as the id like.
func BlobID(data []byte, like string) string { return objectID("blob", data, like) }

func objectID(kind string, data []byte, like string) string {
	hash := sha1.New()
	if len(like) == 2*sha256.Size {
		hash = sha256.New()
	}
	_, _ = fmt.Fprintf(hash, "%s %d\x00", kind, len(data))
	hash.Write(data)
	return hex.EncodeToString(hash.Sum(nil))
}

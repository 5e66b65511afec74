package storagetest

import (
	"bytes"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/unmix-dev/unmix/storage"
)

// Blobs lists the names of all blobs, behind the store's back.
func Blobs(t testing.TB, c storage.Config) (names []string) {
	t.Helper()
	if c.Blobs == "" {
		entries, err := os.ReadDir(filepath.Join(c.Dir, "blobs"))
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		return names
	}
	client, bucket, prefix := s3(t, c)
	for object := range client.ListObjectsIter(t.Context(), bucket, minio.ListObjectsOptions{Prefix: prefix}) {
		if object.Err != nil {
			t.Fatal(object.Err)
		}
		names = append(names, path.Base(object.Key))
	}
	return names
}

// SetBlob writes a blob behind the store's back, or removes it if content is nil.
func SetBlob(t testing.TB, c storage.Config, name string, content []byte) {
	t.Helper()
	var err error
	switch file := filepath.Join(c.Dir, "blobs", name); {
	case c.Blobs == "" && content == nil:
		err = os.Remove(file)
	case c.Blobs == "":
		err = os.WriteFile(file, content, 0o600)
	case content == nil:
		client, bucket, prefix := s3(t, c)
		err = client.RemoveObject(t.Context(), bucket, prefix+name, minio.RemoveObjectOptions{})
	default:
		client, bucket, prefix := s3(t, c)
		_, err = client.PutObject(t.Context(), bucket, prefix+name, bytes.NewReader(content), int64(len(content)), minio.PutObjectOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func s3(t testing.TB, c storage.Config) (client *minio.Client, bucket, prefix string) {
	blobs, err := url.Parse(c.Blobs)
	if err != nil {
		t.Fatal(err)
	}
	endpoint, err := url.Parse(blobs.Query().Get("endpoint"))
	if err != nil {
		t.Fatal(err)
	}
	client, err = minio.New(endpoint.Host, &minio.Options{
		Creds:  credentials.NewStaticV4(os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), ""),
		Secure: endpoint.Scheme != "http",
	})
	if err != nil {
		t.Fatal(err)
	}
	return client, blobs.Host, strings.Trim(blobs.Path, "/") + "/"
}

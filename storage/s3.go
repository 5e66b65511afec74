package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	s3PartSize = 16 << 20
	s3Tries    = 3 // callers try again for themselves
)

// s3 keeps each blob as an object, and passes it through a temporary file.
type s3 struct {
	client         *minio.Client
	bucket, prefix string
}

// openS3 takes s3://BUCKET[/PREFIX][?endpoint=URL][&region=REGION], and makes the bucket if it is missing.
// Credentials come from the environment alone.
func openS3(ctx context.Context, address string) (*s3, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "s3" || u.Host == "" || u.User != nil {
		return nil, errors.New("give a folder, or s3://BUCKET[/PREFIX][?endpoint=URL][&region=REGION]")
	}
	endpoint, err := url.Parse(cmp.Or(u.Query().Get("endpoint"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return nil, errors.New("the endpoint must be a URL, such as http://127.0.0.1:8333")
	}
	id, secret := os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY")
	if id == "" || secret == "" {
		return nil, errors.New("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(id, secret, os.Getenv("AWS_SESSION_TOKEN")),
		Secure:     endpoint.Scheme != "http",
		Region:     u.Query().Get("region"),
		MaxRetries: s3Tries,
	})
	if err != nil {
		return nil, err
	}
	s := &s3{client: client, bucket: u.Host}
	if prefix := strings.Trim(u.Path, "/"); prefix != "" {
		s.prefix = prefix + "/"
	}
	if exists, err := client.BucketExists(ctx, s.bucket); err != nil || exists {
		return s, err
	}
	err = client.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{Region: u.Query().Get("region")})
	if err != nil && s.ping(ctx) != nil { // another process may have made it first
		return nil, err
	}
	return s, nil
}

// create unlinks the file at once where the system allows, so that a crash leaves nothing.
func (*s3) create(string) (*os.File, error) {
	file, err := os.CreateTemp("", "unmix-")
	if err == nil {
		os.Remove(file.Name())
	}
	return file, err
}

func (*s3) flush(*os.File) error { return nil }

func (s *s3) save(ctx context.Context, name string, file *os.File, size int64) error {
	_, err := s.client.PutObject(ctx, s.bucket, s.prefix+name, io.NewSectionReader(file, 0, size), size, minio.PutObjectOptions{PartSize: s3PartSize})
	return err
}

func (s *s3) open(ctx context.Context, name string) (*os.File, error) {
	object, err := s.client.GetObject(ctx, s.bucket, s.prefix+name, minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	defer object.Close()
	file, err := s.create(name)
	if err != nil {
		return nil, err
	}
	if _, err = io.Copy(file, object); err == nil {
		return file, nil
	}
	s.release(file, false)
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fmt.Errorf("%w: %s is missing", ErrDamaged, name)
	}
	return nil, err
}

func (*s3) release(file *os.File, _ bool) {
	file.Close()
	os.Remove(file.Name())
}

func (s *s3) remove(ctx context.Context, name string) error {
	return s.client.RemoveObject(ctx, s.bucket, s.prefix+name, minio.RemoveObjectOptions{})
}

func (s *s3) list(ctx context.Context, prefix string, each func(string, time.Time)) error {
	for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.prefix + prefix}) {
		if object.Err != nil {
			return object.Err
		}
		each(strings.TrimPrefix(object.Key, s.prefix), object.LastModified)
	}
	return nil
}

func (s *s3) ping(ctx context.Context) error {
	exists, err := s.client.BucketExists(ctx, s.bucket)
	if err == nil && !exists {
		return fmt.Errorf("the bucket %s is gone", s.bucket)
	}
	return err
}

func s3Full(err error) bool {
	cause, ok := errors.AsType[minio.ErrorResponse](err)
	return ok && cause.StatusCode == http.StatusInsufficientStorage
}

package api

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"

	"github.com/unmix-dev/unmix/api/client"
	"github.com/unmix-dev/unmix/separation/notice"
	"github.com/unmix-dev/unmix/service"
)

const (
	maxFields     = 64
	maxFieldBytes = 64 << 10
)

func (s *server) Inspect(w http.ResponseWriter, r *http.Request, _ client.InspectParams) {
	upload := s.jobs.NewUpload()
	defer upload.Close(r.Context())
	if failed(w, r, readUpload(r, upload)) {
		return
	}
	inspection, err := upload.Inspect(r.Context())
	reply(w, r, http.StatusOK, inspection, err)
}

// readUpload takes in the body and the parameters in the query: those named, or else all.
func readUpload(r *http.Request, upload *service.Upload, only ...string) error {
	query := r.URL.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool { return only != nil && !slices.Contains(only, name) })
	if err := setParams(upload, query); err != nil {
		return err
	}
	return readBody(r, upload)
}

func setParams(upload *service.Upload, params url.Values) error {
	for name, values := range params {
		for _, value := range values {
			if err := upload.SetParam(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// readBody takes in a form, or else one file, whatever its Content-Type.
func readBody(r *http.Request, upload *service.Upload) error {
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind == "multipart/form-data" {
		form, err := r.MultipartReader()
		if err == nil {
			err = readForm(form, upload)
		}
		return malformedForm(err)
	}
	head, err := io.ReadAll(io.LimitReader(r.Body, maxFieldBytes))
	if err != nil || len(head) == 0 {
		return err
	}
	if len(head) < maxFieldBytes { // with from_job, the body may hold parameters alone
		var params map[string]any
		if json.Unmarshal(head, &params) == nil && params["data"] == nil && (params["from_job"] != nil || r.URL.Query().Has("from_job")) {
			delete(params, "data")
			return upload.SetParams(params)
		}
		if fields, err := url.ParseQuery(string(head)); err == nil && fields.Has("from_job") {
			return setParams(upload, fields)
		}
	}
	return upload.AddFile("", io.MultiReader(bytes.NewReader(head), r.Body))
}

func readForm(form *multipart.Reader, upload *service.Upload) error {
	for fields := 0; ; {
		part, err := form.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped one means that the form was cut short
			return nil
		case err != nil:
		case part.FormName() == "file" || part.FileName() != "":
			err = upload.AddFile(part.FileName(), part)
		case fields == maxFields:
			err = notice.TooLarge.Errorf("the form has more than %d fields: send only the recording and the job's parameters", maxFields)
		default:
			fields++
			err = readField(part, upload)
		}
		if err != nil {
			return err
		}
	}
}

func readField(part *multipart.Part, upload *service.Upload) error {
	value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes+1))
	switch {
	case err != nil || len(value) == 0: // forms send their unfilled fields
		return err
	case len(value) > maxFieldBytes:
		return notice.TooLarge.Errorf("the field %.40q is too long for a parameter: send a recording in the field \"file\"", part.FormName())
	}
	return upload.SetParam(part.FormName(), string(value))
}

// malformedForm blames the form for an error that has no other known cause.
func malformedForm(err error) error {
	if err == nil || problemOf(err).status != http.StatusInternalServerError {
		return err
	}
	return notice.Malformed.Errorf("the form cannot be read (%v): let the client library write it and its Content-Type", err)
}

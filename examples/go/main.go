// This example separates a recording on a server, through the generated client:
//
//	go run ./examples/go RECORDING >sources.csv
//
// UNMIX_URL names the server, and UNMIX_API_KEY is its key if it needs one.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/unmix-dev/unmix/api/client"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("name one recording")
	}
	if err := separate(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func separate(ctx context.Context, path string) error {
	url := cmp.Or(os.Getenv("UNMIX_URL"), "http://127.0.0.1:8080")
	api, err := client.NewClientWithResponses(url, client.WithRequestEditorFn(authorize))
	if err != nil {
		return err
	}
	recording, err := os.Open(path)
	if err != nil {
		return err
	}
	defer recording.Close()

	created, err := api.CreateJobWithBodyWithResponse(ctx, nil, "application/octet-stream", recording)
	if err != nil {
		return err
	}
	job := created.JSON202
	if job == nil {
		return fmt.Errorf("refused: %s", created.Body)
	}
	for job.FinishedAt == nil {
		// With this header, the answer comes as soon as the job ends.
		latest, err := api.GetJobWithResponse(ctx, job.ID, &client.GetJobParams{Prefer: new("wait=60")})
		if err != nil {
			return err
		}
		if job = latest.JSON200; job == nil {
			return fmt.Errorf("refused: %s", latest.Body)
		}
	}
	for _, warning := range job.Warnings {
		log.Println("warning:", warning.Message)
	}

	// If the job did not succeed, this refusal says so.
	sources, err := api.GetSourcesWithResponse(ctx, job.ID, &client.GetSourcesParams{Format: new("csv")})
	if err != nil {
		return err
	}
	if sources.StatusCode() != http.StatusOK {
		return fmt.Errorf("refused: %s", sources.Body)
	}
	_, err = os.Stdout.Write(sources.Body)
	return err
}

func authorize(_ context.Context, request *http.Request) error {
	if key := os.Getenv("UNMIX_API_KEY"); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	return nil
}

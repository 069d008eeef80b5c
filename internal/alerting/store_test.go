package alerting

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/gofrs/flock"

	"github.com/enidrift/enidrift/internal/fakeaws"
	"github.com/enidrift/enidrift/internal/results"
)

func s3At(url, bucket string) Store {
	client := s3.New(s3.Options{Region: "eu-west-1", BaseEndpoint: &url, UsePathStyle: true, Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider("fake", "fake", "")})
	return NewS3(func(context.Context) (*s3.Client, error) { return client, nil }, bucket, "memory.json", "")
}

func fakeS3(t *testing.T) (*fakeaws.Cloud, *fakeaws.Bucket, Store) {
	t.Helper()
	cloud := fakeaws.New()
	if err := cloud.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cloud.Close)
	return cloud, cloud.Bucket("alerts", "eu-west-1"), s3At(cloud.URL, "alerts")
}

func failed(run string) func(*Memory) {
	return func(m *Memory) {
		m.Record("d", []results.Alert{{Kind: results.AlertFailed, Run: run}}, true, Run{Now: time.Unix(1e9, 0)})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantStoreError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want an error holding %q, got %v", want, err)
	}
}

func wantRuns(t *testing.T, store Store, runs ...string) {
	t.Helper()
	m, err := store.Load(t.Context())
	must(t, err)
	for _, run := range runs {
		if !m.StillFailing("d", run, time.Unix(1e9, 0)) {
			t.Errorf("the record of %s is lost", run)
		}
	}
}

func TestConcurrentUpdatesAreAllKept(t *testing.T) {
	_, _, object := fakeS3(t)
	for _, store := range []Store{NewInProcess(), NewFile(filepath.Join(t.TempDir(), "new", "memory.json")), object} {
		var runs []string
		var writers sync.WaitGroup
		for i := range 8 {
			runs = append(runs, fmt.Sprint(i))
			writers.Go(func() {
				if err := store.Update(t.Context(), failed(fmt.Sprint(i))); err != nil {
					t.Error(err)
				}
			})
		}
		writers.Wait()
		wantRuns(t, store, runs...)
	}
}

func TestS3MergesAfterLosingARace(t *testing.T) {
	cloud, bucket, store := fakeS3(t)
	race := func(run string, rival func()) {
		var once sync.Once
		must(t, store.Update(t.Context(), func(m *Memory) { once.Do(rival); failed(run)(m) }))
	}
	race("a", func() { must(t, store.Update(t.Context(), failed("created"))) })
	race("b", func() { must(t, store.Update(t.Context(), failed("replaced"))) })
	wantRuns(t, store, "a", "b", "created", "replaced")
	race("c", func() { bucket.Delete("memory.json") })
	wantRuns(t, store, "c")

	cloud.ResetCalls()
	must(t, store.Update(t.Context(), failed("c")))
	if n := cloud.Calls("PutObject"); n > 0 {
		t.Errorf("%d writes with nothing changed", n)
	}
}

func TestS3CheckWritesNothing(t *testing.T) {
	cloud, bucket, store := fakeS3(t)
	must(t, store.Check(t.Context()))
	if len(bucket.Keys()) > 0 {
		t.Error("the check created the object")
	}
	must(t, store.Update(t.Context(), failed("a")))
	must(t, store.Check(t.Context()))
	wantRuns(t, store, "a")

	cloud.Inject(fakeaws.Fault{Kind: fakeaws.Denied, Action: "PutObject"})
	wantStoreError(t, store.Check(t.Context()), "allow s3:PutObject")
	wantStoreError(t, store.Update(t.Context(), failed("b")), "allow s3:PutObject")
}

func TestS3CheckNoticesIgnoredConditions(t *testing.T) {
	cloud, _, store := fakeS3(t)
	must(t, store.Update(t.Context(), failed("a")))
	lax := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("If-None-Match")
		cloud.ServeHTTP(w, r)
	}))
	defer lax.Close()
	wantStoreError(t, s3At(lax.URL, "alerts").Check(t.Context()), "ignores conditional writes")
	wantRuns(t, store, "a")
}

func TestS3NeverTakesAFailedReadForAnEmptyMemory(t *testing.T) {
	cloud, bucket, store := fakeS3(t)
	must(t, store.Update(t.Context(), failed("a")))
	for _, kind := range []fakeaws.FaultKind{fakeaws.Denied, fakeaws.ServerError, fakeaws.Cut, fakeaws.CutMidBody, fakeaws.Expired} {
		fix := cloud.Inject(fakeaws.Fault{Kind: kind, Action: "GetObject"})
		wantStoreError(t, store.Update(t.Context(), failed("b")), "s3://alerts/memory.json: cannot read it")
		fix()
	}
	bucket.Put("memory.json", []byte("damaged"))
	if err := store.Update(t.Context(), failed("b")); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
	if n := cloud.Calls("PutObject"); n != 1 {
		t.Errorf("%d writes", n)
	}

	bucket.DenyListing().Delete("memory.json")
	wantStoreError(t, store.Check(t.Context()), "s3:ListBucket")
	wantStoreError(t, s3At(cloud.URL, "missing").Check(t.Context()), "the bucket does not exist")
}

func TestS3AsksAgainForABodyThatBreaksOff(t *testing.T) {
	cloud, _, store := fakeS3(t)
	must(t, store.Update(t.Context(), failed("a")))
	cloud.Inject(fakeaws.Fault{Kind: fakeaws.CutMidBody, Action: "GetObject", Times: maxReads - 1})
	must(t, store.Update(t.Context(), failed("b")))
	wantRuns(t, store, "a", "b")
}

func TestFile(t *testing.T) {
	dir := t.TempDir()
	must(t, NewFile(filepath.Join(dir, "a", "b", "memory.json")).Check(t.Context()))
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the check left %v", left)
	}
	wantStoreError(t, NewFile(dir).Check(t.Context()), "not a regular file")

	path := filepath.Join(dir, "memory.json")
	must(t, NewFile(path).Update(t.Context(), failed("a")))
	wantStoreError(t, NewFile(filepath.Join(path, "below")).Update(t.Context(), failed("a")), "cannot write it")

	lock := flock.New(path + ".lock")
	must(t, lock.Lock())
	short, cancel := context.WithTimeout(t.Context(), 2*lockPoll)
	defer cancel()
	wantStoreError(t, NewFile(path).Update(short, failed("b")), "gave up waiting")
	must(t, lock.Close())

	link := filepath.Join(dir, "link.json")
	if os.Symlink(path, link) != nil {
		t.Skip("no symbolic links here")
	}
	must(t, NewFile(link).Update(t.Context(), failed("c")))
	wantRuns(t, NewFile(path), "a", "c")
}

func TestS3BelievesOnlyS3(t *testing.T) {
	cloud, _, store := fakeS3(t)
	must(t, store.Update(t.Context(), failed("a")))
	for _, kind := range []fakeaws.FaultKind{fakeaws.EmptyBody, fakeaws.ForeignBody} {
		for action, want := range map[string]string{"GetObject": "cannot read it", "PutObject": "cannot write it"} {
			remove := cloud.Inject(fakeaws.Fault{Kind: kind, Action: action})
			wantStoreError(t, store.Update(t.Context(), failed("b")), want+": the reply has no ETag")
			wantStoreError(t, store.Check(t.Context()), want)
			remove()
		}
	}
	wantRuns(t, store, "a")
}

func TestS3SendsTheEncryptionHeaderThatTheBucketDemands(t *testing.T) {
	const key = "arn:aws:kms:eu-west-1:111111111111:key/1234"
	for name, tc := range map[string]struct {
		configured, demanded string
		// sent holds the encryption and key of each write, over two updates.
		sent []string
		err  string
	}{
		"nothing":                  {"", "", []string{"", ""}, ""},
		"AES256":                   {"", "AES256", []string{"", "AES256", "AES256"}, ""},
		"the configured key":       {key, "aws:kms" + key, []string{"aws:kms" + key, "aws:kms" + key}, ""},
		"a key that is not given":  {"", "aws:kms" + key, []string{"", "AES256", "", "AES256"}, "kms_key_arn"},
		"another key than the one": {key, "AES256", []string{"aws:kms" + key, "aws:kms" + key}, "s3:PutObject"},
	} {
		t.Run(name, func(t *testing.T) {
			cloud, _, _ := fakeS3(t)
			var sent []string
			policy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method == http.MethodPut {
					sent = append(sent, r.Header.Get("X-Amz-Server-Side-Encryption")+r.Header.Get("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id"))
					if sent[len(sent)-1] != tc.demanded {
						http.Error(w, "<Error><Code>AccessDenied</Code></Error>", http.StatusForbidden)
						return
					}
				}
				cloud.ServeHTTP(w, r)
			}))
			defer policy.Close()
			store := s3At(policy.URL, "alerts").(object)
			store.kmsKey = tc.configured
			for _, run := range []string{"a", "b"} {
				if err := store.Update(t.Context(), failed(run)); tc.err != "" {
					wantStoreError(t, err, tc.err)
				} else {
					must(t, err)
				}
			}
			if !slices.Equal(sent, tc.sent) {
				t.Errorf("sent %q, want %q", sent, tc.sent)
			}
			if err := store.Check(t.Context()); (err != nil) != (tc.err != "") {
				t.Errorf("the check gave %v", err)
			}
		})
	}
}

func TestMemoryCutToNothingIsDamaged(t *testing.T) {
	_, bucket, object := fakeS3(t)
	bucket.Put("memory.json", nil)
	path := filepath.Join(t.TempDir(), "memory.json")
	must(t, os.WriteFile(path, nil, 0o600))
	for _, store := range []Store{object, NewFile(path)} {
		wantStoreError(t, store.Update(t.Context(), failed("a")), "(it is empty); restore it, delete it")
		wantStoreError(t, store.Check(t.Context()), "it is empty")
	}
}

func TestFileRemovesWhatAKillLeftAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	kept := []string{probePrefix + "1", "memory.json.bak", "memory.json2", "memory.json20260301", "other.json1234567890"}
	for _, name := range append([]string{"memory.json" + temporarySuffix, "memory.json1234567890", probePrefix + "2"}, kept...) {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("{"), 0o600))
	}
	must(t, os.Chtimes(filepath.Join(dir, probePrefix+"2"), time.Time{}, time.Unix(1e9, 0)))
	must(t, NewFile(filepath.Join(dir, "memory.json")).Update(t.Context(), failed("a")))
	entries, err := os.ReadDir(dir)
	must(t, err)
	var left []string
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	if want := sorted(append(kept, "memory.json", "memory.json.lock")); !slices.Equal(left, want) {
		t.Errorf("left %q, want %q", left, want)
	}
}

package study

// This file hands requests to Slurm as one job array, and merges the replies.
//
// A submission is a folder in the store, named as its job is. Each task reads its share of the requests there and writes a file for each
// reply, so nothing but a shared file system joins the machines.

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/headroom/headroom/core/toolchain"
)

const (
	jobPrefix = "headroom-"
	// Polls grow rarer, since a cluster's controller serves everybody.
	firstPoll, slowestPoll = 250 * time.Millisecond, 30 * time.Second
	// patience is how many polls in a row may fail.
	patience = 12
	// lateFiles is how long a network file system may take to show what a task wrote.
	lateFiles = 2 * time.Second
	// lateSignal is how long Slurm may take to signal all of a task's processes.
	lateSignal = time.Second
)

// Slurm is how a study is submitted.
type Slurm struct {
	// Options go to sbatch. Tasks limits the size of the array.
	Options []string
	Tasks   int
}

// A Cluster runs requests through Slurm.
type Cluster struct {
	Slurm
	// Pool runs each task's share. Here it finds the results that need no task.
	Pool Pool
	// Task is the command line of a process that calls RunTask with the word that follows it.
	Task   []string
	Store  Store
	Notify func(message string)
}

type share struct {
	Pool     Pool
	Requests []Request
	Indexes  []int
}

type submission string

func (s submission) job() string { return filepath.Base(string(s)) }

func (s submission) file(number int, kind string) string {
	return filepath.Join(string(s), strconv.Itoa(number)+"."+kind)
}

// Run is as for a Pool. If the context ends, the job is cancelled.
func (c Cluster) Run(ctx context.Context, requests []Request, done func(index int, reply Reply) error) error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("there is no sbatch here; run this on a login node of the cluster, or leave out --slurm")
	}
	lock, err := os.Create(filepath.Join(string(c.Store), "slurm.lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	if errors.Is(unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) { // a file system without locks is trusted
		return fmt.Errorf("another headroom is submitting to %s; wait for it, or choose another folder with --results", c.Store)
	}
	if err := c.awaitOrphans(ctx); err != nil {
		return err
	}
	pending, err := c.reuse(ctx, requests, done)
	if err != nil || len(pending) == 0 {
		return err
	}
	s := submission(filepath.Join(string(c.Store), jobPrefix+strings.ToLower(rand.Text()[:12])))
	shares := c.divide(requests, pending)
	if err = c.submit(ctx, s, shares); err != nil && ctx.Err() == nil {
		return errors.Join(err, os.RemoveAll(string(s)))
	}
	if err == nil {
		err = s.collect(ctx, shares, done)
	}
	if ctx.Err() != nil {
		return errors.Join(ctx.Err(), s.cancel(context.WithoutCancel(ctx)))
	}
	if err == nil {
		_ = os.RemoveAll(string(s)) // what stays goes with the next submission
	}
	return err
}

// awaitOrphans lets the jobs of a headroom that was killed finish, since their results are kept like any others.
func (c Cluster) awaitOrphans(ctx context.Context) error {
	entries, err := os.ReadDir(string(c.Store))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		s := submission(filepath.Join(string(c.Store), entry.Name()))
		if _, err := os.Stat(s.file(0, "share")); err != nil || !strings.HasPrefix(entry.Name(), jobPrefix) {
			continue
		}
		if queued, _ := s.queued(ctx); queued { // await deals with an error
			c.Notify(fmt.Sprintf("waiting for an earlier job of this study; scancel --name=%s ends it", s.job()))
		}
		if err := s.await(ctx, func() error { return nil }); err != nil {
			return err
		}
		_ = os.RemoveAll(string(s)) // it is tried again next time
	}
	return nil
}

// reuse answers what it can from the store, and returns the indexes of the rest.
func (c Cluster) reuse(ctx context.Context, requests []Request, done func(int, Reply) error) (pending []int, err error) {
	var checks []Request
	var checked []int
	for index, request := range requests {
		if _, kept := c.Store.Load(request.Line); kept && request.Reuse == ReuseIfFresh {
			request.Reuse = ReuseOnly
			checks, checked = append(checks, request), append(checked, index)
		} else {
			pending = append(pending, index)
		}
	}
	err = c.Pool.Run(ctx, checks, func(i int, reply Reply) error {
		if reply.Reused {
			return done(checked[i], reply)
		}
		pending = append(pending, checked[i])
		return nil
	})
	slices.Sort(pending)
	return pending, err
}

// divide cuts the requests into even runs, which keeps those of one build together.
func (c Cluster) divide(requests []Request, pending []int) []share {
	shares := make([]share, min(c.Tasks, len(pending)))
	for i, index := range pending {
		s := &shares[i*len(shares)/len(pending)]
		s.Pool, s.Requests, s.Indexes = c.Pool, append(s.Requests, requests[index]), append(s.Indexes, index)
	}
	return shares
}

func (c Cluster) submit(ctx context.Context, s submission, shares []share) error {
	if err := os.Mkdir(string(s), 0o777); err != nil {
		return err
	}
	for task, share := range shares {
		if err := writeJSON(s.file(task, "share"), share); err != nil {
			return err
		}
	}
	// The command is the script's arguments, so no shell reads a path.
	script := filepath.Join(string(s), "task.sh")
	if err := os.WriteFile(script, []byte("#!/bin/sh\nexec \"$@\"\n"), 0o666); err != nil {
		return err
	}
	own := []string{"--parsable", fmt.Sprintf("--array=0-%d", len(shares)-1), "--job-name=" + s.job(), "--chdir=" + string(s), "--output=%a.log", script}
	id, err := toolchain.Run(ctx, "", "", "sbatch", slices.Concat(c.Options, own, c.Task, []string{string(s)})...)
	if err != nil {
		return fmt.Errorf("the study was not submitted; check its [slurm] table. %w", err)
	}
	c.Notify(fmt.Sprintf("submitted Slurm job %s, an array of %d", strings.TrimSpace(id), len(shares)))
	return nil
}

func (s submission) queued(ctx context.Context) (bool, error) {
	jobs, err := toolchain.Run(ctx, "", "", "squeue", "--all", "--noheader", "--format=%i", "--name="+s.job())
	return strings.TrimSpace(jobs) != "", err
}

func (s submission) cancel(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, graceTime)
	defer stop()
	_, err := toolchain.Run(ctx, "", "", "scancel", "--name="+s.job())
	return err
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}

// await returns once the job has left the queue. It calls poll after each look there.
func (s submission) await(ctx context.Context, poll func() error) error {
	for wait, failures := firstPoll, 0; ; wait = min(wait*5/4, slowestPoll) {
		queued, err := s.queued(ctx)
		if failures++; err == nil {
			failures = 0
		} else if failures == patience {
			return fmt.Errorf("cannot follow job %s, which may still be running; run the study again later. %w", s.job(), err)
		}
		if pollErr := poll(); pollErr != nil || err == nil && !queued {
			return pollErr
		}
		if err := pause(ctx, wait); err != nil {
			return err
		}
	}
}

func (s submission) collect(ctx context.Context, shares []share, done func(int, Reply) error) error {
	taskOf := map[int]int{} // of the requests that have no reply yet
	for task, share := range shares {
		for _, index := range share.Indexes {
			taskOf[index] = task
		}
	}
	gather := func() error {
		entries, err := os.ReadDir(string(s))
		for _, entry := range entries {
			number, isReply := strings.CutSuffix(entry.Name(), ".reply")
			index, _ := strconv.Atoi(number)
			var reply Reply
			if _, awaited := taskOf[index]; isReply && awaited && readJSON(s.file(index, "reply"), &reply) == nil {
				delete(taskOf, index)
				err = errors.Join(err, done(index, reply))
			}
		}
		return err
	}
	if err := s.await(ctx, gather); err != nil || len(taskOf) == 0 {
		return err
	}
	if err := errors.Join(pause(ctx, lateFiles), gather()); err != nil {
		return err
	}
	for index, task := range taskOf {
		if err := done(index, Reply{Failure: s.lost(task)}); err != nil {
			return err
		}
	}
	return nil
}

// lost explains a task that ended before it had replied.
func (s submission) lost(task int) string {
	log, err := os.ReadFile(s.file(task, "log"))
	if err != nil {
		return "its Slurm task left no log: it was cancelled before it began, or its node cannot reach the folder of results"
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return strings.TrimSpace("its Slurm task ended early; check the limits in [slurm], and run the study again\n" + strings.Join(lines[max(len(lines)-keptLines, 0):], "\n"))
}

// RunTask runs this task's share of a submission, with a worker for each processor that Slurm gave it.
func RunTask(ctx context.Context, folder string) error {
	task, err := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_ID"))
	if err != nil {
		return errors.New("this is no task of a Slurm job array; use --slurm to submit one")
	}
	s, mine := submission(folder), share{}
	if err := readJSON(s.file(task, "share"), &mine); err != nil {
		return err
	}
	processors, _ := strconv.Atoi(os.Getenv("SLURM_CPUS_PER_TASK")) // it is set only if asked for
	mine.Pool.Size = max(processors, 1)
	// Slurm ends a task by signalling all its processes. Failures wait, lest a program be blamed for getting the signal first.
	failures := map[string]Reply{}
	err = mine.Pool.Run(ctx, mine.Requests, func(i int, reply Reply) error {
		path := s.file(mine.Indexes[i], "reply")
		if reply.Measure == nil {
			failures[path] = reply
			return nil
		}
		return writeJSON(path, reply)
	})
	if err == nil && len(failures) > 0 {
		err = pause(ctx, lateSignal)
	}
	for path, reply := range failures {
		if err == nil {
			err = writeJSON(path, reply)
		}
	}
	return err
}

// Package sandbox keeps this process, and all that it starts, from writing outside a project. It uses Landlock on
// Linux and Seatbelt on macOS. Reading and the network stay open, so it guards against accidents and not against attacks.
package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A Policy lists what may be written, besides terminals and a few devices. Its paths have no symbolic links.
type Policy struct {
	Project []string // the working folder, its git repository, and the folders that the user has added
	Shared  []string // temporary folders, caches and single files
}

// ForProject returns the policy for work in folder. Extra holds the folders that the user has added.
// It creates the caches of installed tools, since the sandbox can allow only what exists.
//
// A folder that holds the user's home is no project. It is left out, which is an error unless there are extra folders.
func ForProject(folder string, extra []string) (Policy, error) {
	folder, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return Policy{}, err
	}
	if holdsHome(folder) && len(extra) == 0 {
		return Policy{}, fmt.Errorf("the server was started in %s, which is too wide to be a project", folder)
	}
	policy := Policy{
		Project: narrowOnly(append(repositoryOf(folder), folder)),
		Shared:  append(existing(systemTemp), narrowOnly(userTemp())...),
	}
	for _, path := range extra {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil {
			return Policy{}, fmt.Errorf("--writable names what cannot be found: %w", err)
		}
		policy.Project = append(policy.Project, resolved)
	}
	policy.Project = outermost(policy.Project)
	policy.Shared = append(policy.Shared, narrowOnly(prepareCaches(policy.paths()))...)
	return policy, nil
}

// AllowFile lets one file be written, and creates it if it is missing.
func (p *Policy) AllowFile(path string) {
	createFile(path)
	p.Shared = append(p.Shared, existing([]string{path})...)
}

// String names what may be written, in a phrase.
func (p Policy) String() string {
	return strings.Join(p.Project, ", ") + ", temporary folders and download and build caches"
}

func (p Policy) paths() []string { return slices.Concat(p.Project, p.Shared) }

// repositoryOf returns the work tree that holds folder, and the git folder that all its linked work trees share.
func repositoryOf(folder string) []string {
	git := exec.Command("git", "rev-parse", "--show-toplevel", "--git-common-dir")
	git.Dir = folder
	answer, err := git.Output()
	lines := strings.Split(strings.TrimSuffix(string(answer), "\n"), "\n")
	if err != nil || len(lines) != 2 {
		return nil
	}
	tree, common := lines[0], lines[1]
	// A repository of dotfiles has the home for its tree, and a repository's settings can name any tree.
	if holdsHome(tree) || !holds(tree, folder) {
		return nil
	}
	if !filepath.IsAbs(common) {
		common = filepath.Join(folder, common)
	}
	return []string{tree, common}
}

// existing resolves paths, and drops those that are missing.
func existing(paths []string) (kept []string) {
	for _, path := range paths {
		resolved, err := filepath.EvalSymlinks(path)
		if err == nil && filepath.IsAbs(resolved) {
			kept = append(kept, resolved)
		}
	}
	return kept
}

// narrowOnly is as existing, but also drops paths that would open the whole home, as TMPDIR=$HOME would.
func narrowOnly(paths []string) []string { return slices.DeleteFunc(existing(paths), holdsHome) }

// outermost drops each path that lies within another.
func outermost(paths []string) (kept []string) {
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if !anyHolds(kept, path) {
			kept = append(kept, path)
		}
	}
	return kept
}

// holdsHome reports whether folder is the user's home or above it. A project may keep a home of its own in a
// hidden folder, such as .home, and that does not count.
func holdsHome(folder string) bool {
	home, err := filepath.EvalSymlinks(os.Getenv("HOME"))
	return folder == "/" || err == nil && holds(folder, home) && !strings.Contains(home[len(folder):], "/.")
}

// holds reports whether path is folder or lies below it.
func holds(folder, path string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

func anyHolds(folders []string, path string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return holds(folder, path) })
}

// createFile makes an empty private file if there is none. A failure shows when the file is written.
func createFile(path string) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close()
	}
}

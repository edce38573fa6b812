package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var systemTemp = []string{"/tmp", "/var/tmp", "/dev/shm"}

func userTemp() []string {
	temp := filepath.Clean(os.TempDir())
	folders := []string{temp, os.Getenv("XDG_RUNTIME_DIR"), os.Getenv("TMUX_TMPDIR")}
	if runtime.GOOS == "darwin" {
		folders = append(folders, filepath.Join(temp, "..", "C")) // where compilers keep their caches
	}
	return folders
}

// A tool keeps downloads or build results outside the project. Folders of installed programs, such as
// ~/.cargo/bin, are left out on purpose.
type tool struct {
	// signs are programs on PATH or absolute paths. A path finds a tool that only the user's profile puts on PATH.
	signs   []string
	folders []string
	files   []string
}

func knownTools(home string) []tool {
	inHome := func(path string) string { return filepath.Join(home, path) }
	setting := func(variable, fallback string) string { return cmp.Or(os.Getenv(variable), fallback) }
	cache, _ := os.UserCacheDir()
	data := setting("XDG_DATA_HOME", inHome(".local/share"))
	if runtime.GOOS == "darwin" {
		data = inHome("Library")
	}
	goPath, _, _ := strings.Cut(cmp.Or(goSetting("GOPATH"), inHome("go")), ":")
	cargo := setting("CARGO_HOME", inHome(".cargo"))
	return []tool{
		{signs: []string{home}, folders: []string{cache, setting("XDG_CACHE_HOME", inHome(".cache"))}},
		{
			signs:   []string{"npm", inHome(".nvm"), inHome(".volta"), data + "/fnm", data + "/mise", inHome(".asdf")},
			folders: []string{setting("npm_config_cache", setting("NPM_CONFIG_CACHE", inHome(".npm")))},
		},
		{signs: []string{"pnpm"}, folders: []string{setting("PNPM_HOME", data+"/pnpm") + "/store"}},
		{signs: []string{"yarn"}, folders: []string{inHome(".yarn/berry"), os.Getenv("YARN_CACHE_FOLDER")}},
		{signs: []string{"bun", inHome(".bun")}, folders: []string{inHome(".bun/install/cache")}},
		{signs: []string{"python3", "uv"}, folders: []string{os.Getenv("PIP_CACHE_DIR"), os.Getenv("UV_CACHE_DIR")}},
		{signs: []string{"go", "/usr/local/go"}, folders: []string{goPath + "/pkg", goSetting("GOMODCACHE"), goSetting("GOCACHE")}},
		{
			signs:   []string{"cargo", cargo},
			folders: []string{cargo + "/registry", cargo + "/git", os.Getenv("CARGO_TARGET_DIR")},
			files:   []string{cargo + "/.package-cache", cargo + "/.package-cache-mutate"},
		},
		{signs: []string{"mvn", inHome(".m2")}, folders: []string{inHome(".m2/repository"), inHome(".m2/wrapper")}},
		{signs: []string{"gradle"}, folders: []string{setting("GRADLE_USER_HOME", inHome(".gradle"))}},
		{signs: []string{"sbt"}, folders: []string{inHome(".ivy2"), inHome(".sbt/boot")}},
		{signs: []string{"dotnet"}, folders: []string{setting("NUGET_PACKAGES", inHome(".nuget/packages"))}},
		{signs: []string{"dart"}, folders: []string{setting("PUB_CACHE", inHome(".pub-cache"))}},
		{folders: []string{setting("CCACHE_DIR", inHome(".ccache")), inHome(".composer/cache"), inHome(".bundle/cache"), inHome(".conda/pkgs")}},
	}
}

// goSetting returns one of Go's variables, which `go env -w` may have put in a file.
func goSetting(name string) string {
	value := os.Getenv(name)
	folder, _ := os.UserConfigDir()
	settings, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(folder, "go", "env")))
	for line := range strings.Lines(string(settings)) {
		if written, found := strings.CutPrefix(line, name+"="); found {
			value = cmp.Or(value, strings.TrimSpace(written))
		}
	}
	return value
}

// prepareCaches returns the paths of all known caches, and creates those of the tools that are installed.
// Within the writable folders, a tool can create its own.
func prepareCaches(writable []string) (paths []string) {
	home, err := filepath.EvalSymlinks(os.Getenv("HOME"))
	if err != nil || !filepath.IsAbs(home) {
		return nil
	}
	for _, tool := range knownTools(home) {
		paths = slices.Concat(paths, tool.folders, tool.files)
		if !slices.ContainsFunc(tool.signs, isInstalled) {
			continue
		}
		for _, folder := range tool.folders {
			if filepath.IsAbs(folder) && !anyHolds(writable, folder) {
				_ = os.MkdirAll(folder, 0o700) // the tool could not have made it either
			}
		}
		for _, file := range tool.files {
			if !anyHolds(writable, file) {
				createFile(file)
			}
		}
	}
	return paths
}

func isInstalled(sign string) bool {
	if filepath.IsAbs(sign) {
		_, err := os.Stat(sign)
		return err == nil
	}
	_, err := exec.LookPath(sign)
	return err == nil
}

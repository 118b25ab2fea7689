package app

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/alecthomas/kong"

	"errand/internal/base/memory"
	"errand/internal/base/money"
	"errand/internal/core/access"
	"errand/internal/core/audit"
	"errand/internal/core/egress"
	"errand/internal/core/mail"
	"errand/internal/core/secret"
	"errand/internal/transport/oauth"
)

// Storage says where an installation's data is.
type Storage struct {
	Data        string `placeholder:"DIR" type:"path" help:"Directory of the embedded SQLite database. Default: errand in your user data directory."`
	DatabaseURL string `placeholder:"URL" help:"Use this PostgreSQL database instead of SQLite."`
	SecretKey   string `placeholder:"KEY" help:"Encrypts stored credentials; at least 16 characters. On SQLite the default is a private file made at the first start."`

	// standInBox takes the place of one whose key is lost, so that the data can still be upgraded.
	standInBox *secret.Box
}

// Config is every setting of a server. The tags make each a flag and an ERRAND_* variable.
type Config struct {
	Storage      `group:"Storage"`
	PublicURL    string `placeholder:"URL" help:"Where people and clients reach this server. Default: the address it listens on."`
	MemoryBudget int64  `name:"memory-budget" default:"768" placeholder:"MB" help:"Memory for large pages, replies, documents and uploads together. Work waits for its share."`

	Egress     egress.Settings    `embed:"" group:"Network"`
	Audit      audit.Settings     `embed:"" group:"Retention"`
	OAuth      oauth.Settings     `embed:"" group:"Network"`
	SSO        access.SSOSettings `embed:"" group:"Single sign-on"`
	Mail       mail.Settings      `embed:"" group:"Notifications"`
	LowBalance money.USD          `default:"1" placeholder:"USD" group:"Notifications" help:"A balance that falls under this sends the event balance.low."`
	functionsConfig
	researchConfig
	recordsConfig

	// NoCredentials lets a command that neither reads nor stores a credential open the data without the secret key.
	NoCredentials bool `kong:"-"`
}

// Defaults is the Config of a server that is started with no flag and no variable.
func Defaults() Config {
	var c Config
	if err := kong.ApplyDefaults(&c); err != nil {
		panic(err) // a mistake in the tags
	}
	return c
}

// minMemoryBudget, in MB, still lets an input of the usual size through.
const minMemoryBudget = 16

func (c Config) memoryBudgets() (forWork, forBodies *memory.Budget) {
	total := max(c.MemoryBudget, minMemoryBudget) << 20
	return memory.New(total - total/6), memory.New(total / 6)
}

// Dir is the data directory.
func (s Storage) Dir() (string, error) {
	if s.Data != "" {
		return s.Data, nil
	}
	base, err := userDataDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a data directory with --data", err)
	}
	return filepath.Join(base, "errand"), nil
}

func userDataDir() (string, error) {
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return dir, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// DefaultAddr is where a server listens unless told otherwise.
const DefaultAddr = "127.0.0.1:8420"

func parsePublicURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.ToLower(strings.TrimRight(text, "/")))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.String() != u.Scheme+"://"+u.Host {
		return nil, fmt.Errorf("--public-url must be like https://errand.example.com, with no path; it is %q", text)
	}
	u.Host = strings.TrimSuffix(u.Host, map[string]string{"http": ":80", "https": ":443"}[u.Scheme]) // as clients write it
	return u, nil
}

// version is set when a release is built.
var version string

// Version is the release's name, or the one that Go derives from the source.
func Version() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(build.Main.Version, "v") {
		return build.Main.Version
	}
	return "dev"
}

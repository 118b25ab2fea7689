package session

import (
	"fmt"
	"hash/fnv"
	"os"
	"runtime/debug"
	"sync"
)

// ThisBuild tells this program from others, which may read the same page differently.
// Nobody has to remember to raise it. The size tells apart builds that carry no version.
var ThisBuild = sync.OnceValue(func() string {
	sum := fnv.New64a()
	if info, ok := debug.ReadBuildInfo(); ok {
		fmt.Fprint(sum, info)
	}
	if path, err := os.Executable(); err == nil {
		if file, err := os.Stat(path); err == nil {
			fmt.Fprint(sum, file.Size())
		}
	}
	return fmt.Sprintf("%x", sum.Sum64())
})

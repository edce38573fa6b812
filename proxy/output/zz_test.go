package output

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestZZ(t *testing.T) {
	ps, _ := filepath.Glob("/opt/t/bin/screens/w/" + os.Getenv("Z") + ".json")
	for _, p := range ps {
		var st []struct {
			Key     string
			Running bool
			Chunks  []struct {
				B  []byte
				CR bool
			}
		}
		json.Unmarshal([]byte(contents(p)), &st)
		l := newLog(t, newStore(t), 16000)
		fmt.Println("==", filepath.Base(p))
		for _, s := range st {
			for _, c := range s.Chunks {
				l.Write(c.B, c.CR)
			}
			is := l.IsScreen()
			g := brief(l.Read(16000, s.Running, describe))
			g = strings.ReplaceAll(g, "          ", "␣")
			r := []rune(g)
			if len(r) > 260 {
				g = string(r[:150]) + "……" + string(r[len(r)-110:])
			}
			fmt.Printf("%q %v %q\n", s.Key, is, g)
		}
	}
}
